// A row's top k are selected, and only those heavy enough to be in the kept prefix are sorted.
#include <algorithm>
#include <cstdint>
#include <memory>

#include "axiswise/detail/sample/problem.hpp"
#include "host/row_selector.hpp"
#include "sample/backends.hpp"
#include "tensor/bad_data.hpp"

namespace axiswise::detail::host {
namespace {

template <class Bits>
class sample_worker {
 public:
  explicit sample_worker(const sample_problem& problem)
      : problem_(problem),
        selector_(logit_ordering(problem.type), problem.length, greatest_k(problem)),
        candidates_(uninitialised_array<candidate>(greatest_k(problem))) {}

  void run(std::int64_t row) noexcept {
    const row_settings settings = settings_of_row(problem_, row);
    const bool can_draw = settings.fault == data_fault::none && problem_.length != 0;
    store_token(problem_, row, can_draw ? draw(line::along(problem_.logits, row), settings) : no_token);
  }

 private:
  using record = typename row_selector<Bits>::record;

  struct candidate {
    std::int64_t index;
    std::uint64_t mass;
  };

  static std::int64_t greatest_k(const sample_problem& problem) {
    std::int64_t k = 0;
    for (std::int64_t row = 0; row < problem.rows; ++row) k = std::max(k, settings_of_row(problem, row).top_k);
    return k;
  }

  std::int64_t draw(line logits, const row_settings& settings) {
    const std::int64_t k = settings.top_k;
    record* const top = selector_.select(logits, k);
    const auto logit_of = [&](const record& token) {
      return logit_value(logits.load<Bits>(static_cast<std::int64_t>(token.position)), problem_.type);
    };
    const auto by_rank = [](const record& a, const record& b) { return a.rank < b.rank; };
    const token_mass mass(logit_of(*std::min_element(top, top + k, by_rank)), settings.temperature, problem_.length);
    if (!mass.any()) return no_token;

    std::uint64_t total = 0;
    for (std::int64_t i = 0; i < k; ++i) {
      candidates_[i] = {static_cast<std::int64_t>(top[i].position), mass(logit_of(top[i]))};
      total += candidates_[i].mass;
    }
    const std::uint64_t kept = keep_prefix(top, k, total, top_p_target(total, settings.top_p));

    const std::uint64_t target = draw_target(kept, settings.uniform);
    const candidate* drawn = candidates_.get();
    for (std::uint64_t sum = drawn->mass; sum < target; sum += drawn->mass) ++drawn;
    return drawn->index;
  }

  /// Takes the mass of every candidate past the shortest prefix that reaches `target`, and returns what is left.
  std::uint64_t keep_prefix(record* top, std::int64_t k, std::uint64_t total, std::uint64_t target) {
    if (target == total) return total;
    // All the tokens this light weigh at most total - target together, so the heavier ones reach the target alone.
    const std::uint64_t negligible = (total - target) / static_cast<std::uint64_t>(k);
    std::int64_t heavy = 0;
    for (std::int64_t i = 0; i < k; ++i) {
      if (candidates_[i].mass > negligible) {
        top[heavy++] = {top[i].rank, static_cast<std::uint64_t>(i)};
      } else {
        candidates_[i].mass = 0;
      }
    }
    const record* const sorted = selector_.sort(heavy);
    std::uint64_t kept = 0;
    for (std::int64_t ordinal = 0; ordinal < heavy; ++ordinal) {
      std::uint64_t& mass = candidates_[sorted[ordinal].position].mass;
      if (kept >= target) mass = 0;
      kept += mass;
    }
    return kept;
  }

  const sample_problem& problem_;
  row_selector<Bits> selector_;
  std::unique_ptr<candidate[]> candidates_;  ///< the top k, in index order
};

}  // namespace

void sample(const sample_problem& problem) {
  with_logit_bits(problem.type,
                  [&](auto zero) { share_rows<sample_worker<decltype(zero)>>(problem.rows, problem.length, problem); });
  for (std::int64_t row = 0; row < problem.rows; ++row) {
    const data_fault fault = settings_of_row(problem, row).fault;
    if (fault != data_fault::none) fail_for_bad_data(fault, row);
  }
}

}  // namespace axiswise::detail::host
