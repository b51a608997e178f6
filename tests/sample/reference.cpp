#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "harness/items.hpp"
#include "sample/reference.hpp"

namespace axiswise::test {

sample_reference::sample_reference(const std::vector<double>& logits, const sampling& settings)
    : weights_(logits.size()) {
  for (std::size_t i = 0; i < logits.size(); ++i) {
    if (logits[i] > -INFINITY) order_.push_back(static_cast<std::int64_t>(i));
  }
  if (order_.empty()) return;
  std::stable_sort(order_.begin(), order_.end(), [&](std::int64_t a, std::int64_t b) { return logits[a] > logits[b]; });
  const std::int64_t limit = settings.temperature == 0 ? 1 : settings.top_k;
  if (limit != 0 && limit < std::ssize(order_)) order_.resize(static_cast<std::size_t>(limit));

  const double greatest = logits[order_[0]];
  double total = 0;
  for (const std::int64_t token : order_) {
    const bool is_greatest = logits[token] == greatest;
    const double exponent = is_greatest ? 0 : (logits[token] - greatest) / std::max(settings.temperature, FLT_MIN);
    total += weights_[token] = std::exp(exponent);
    // An f32 exponent has four roundings, exp2f is good to two last places, and a mass is cut to 40 bits. A share
    // feels these in both its sums.
    if (!is_greatest && weights_[token] > 0) slack_ += 2 * (weights_[token] * (1 - exponent) * 0x1p-22 + 0x1p-40);
  }

  const auto prefix_reaching = [&](double target) {
    std::size_t length = 1;
    for (double sum = weights_[order_[0]]; sum < target && length < order_.size();) sum += weights_[order_[length++]];
    return length;
  };
  const bool keeps_all = settings.top_p == 1;
  shortest_prefix_ = keeps_all ? order_.size() : prefix_reaching(total * settings.top_p - slack_);
  if (!keeps_all) order_.resize(prefix_reaching(total * settings.top_p + slack_));
}

bool sample_reference::allows(std::int64_t token, float uniform) const {
  if (order_.empty()) return token == -1;
  double kept = 0;
  double before = 0;
  double own = 0;
  for (std::size_t place = 0; place < order_.size(); ++place) {
    const std::int64_t other = order_[place];
    kept += weights_[other];
    if (other <= token) (other == token ? own : before) += weights_[other];
    const double point = uniform * kept;
    const bool is_drawn = own > 0 && before - slack_ <= point && point < before + own + slack_;
    if (is_drawn && place + 1 >= shortest_prefix_) return true;
  }
  return false;
}

std::vector<double> sample_reference::probabilities() const {
  std::vector<double> shares(weights_.size());
  for (std::size_t place = 0; place < shortest_prefix_; ++place) shares[order_[place]] = weights_[order_[place]];
  const double kept = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= kept;
  return shares;
}

}  // namespace axiswise::test
