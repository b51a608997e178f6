// A mixture-of-experts layer with no kernel of its own: tokens go to their two best experts, and come back mixed. It
// runs on the GPU if there is one, and nothing waits for it until the results are read back and checked.
#include <algorithm>
#include <axiswise/axiswise.hpp>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <random>
#include <utility>
#include <vector>

namespace ax = axiswise;

namespace {

constexpr std::int64_t tokens = 2048;
constexpr std::int64_t width = 96;
constexpr std::int64_t experts = 16;
constexpr std::int64_t picks = 2;
constexpr std::int64_t routes = tokens * picks;

struct layer_inputs {
  std::vector<float> features;  ///< [tokens, width]
  std::vector<float> gates;     ///< [tokens, experts]
  std::vector<float> gains;     ///< [experts, width]: a stand-in for each expert's network
};

std::vector<float> draw(std::int64_t count, std::mt19937& generator) {
  std::vector<float> items(count);
  for (float& item : items) item = std::uniform_real_distribution<float>()(generator);
  return items;
}

/// Row i of the result is row `which[i]` of the table.
ax::tensor<float> rows_of(const ax::view<const float>& table, const ax::tensor<std::int64_t>& which) {
  return ax::gather(table, which.reshape({-1, 1}).broadcast({which.size(), table.shape()[1]}), {.axis = 0});
}

/// Multiplies the rows by factors that broadcast to them, in place.
void scale(ax::tensor<float>& rows, const ax::view<const float>& factors) {
  const auto first = ax::tensor<std::int32_t>::from({0}, {});
  const ax::dims shape{routes, width, 1};
  ax::scatter(rows.reshape(shape), first.broadcast(shape), factors.broadcast(shape), rows.reshape(shape),
              {.reduce = ax::op::product});
}

struct layer_outputs {
  ax::tensor<float> mixed;           ///< [tokens, width]
  ax::tensor<std::int64_t> offsets;  ///< where each expert's tokens begin, as a grouped matrix product takes them
};

layer_outputs run_layer(const layer_inputs& given) {
  const auto features = ax::tensor<float>::from(given.features, {tokens, width});
  const auto gains = ax::tensor<float>::from(given.gains, {experts, width});
  const auto [weights, chosen] = ax::topk(ax::tensor<float>::from(given.gates, {tokens, experts}), picks);

  // A route is one pick of one token. `order` lists the routes by expert, and `slots` says where each went.
  ax::tensor<std::int64_t> slots({routes});
  auto [order, offsets] = ax::group_by(chosen.reshape({routes}), experts, {.inverse = slots});
  std::vector<std::int64_t> token_of_route(routes);
  for (std::int64_t route = 0; route < routes; ++route) token_of_route[route] = route / picks;
  ax::tensor<float> routed =
      rows_of(features.view(), ax::gather(ax::tensor<std::int64_t>::from(token_of_route, {routes}), order));

  // Each expert now has consecutive rows to work on.
  scale(routed, rows_of(gains.view(), ax::gather(chosen.reshape({routes}), order)).reshape({routes, width, 1}));

  ax::tensor<float> returned = rows_of(routed.view(), slots);
  scale(returned, weights.reshape({routes, 1, 1}));
  return {ax::reduce(returned.reshape({tokens, picks, width}), {.axis = 1}), std::move(offsets)};
}

bool is_right(const layer_inputs& given, const std::vector<float>& mixed, const std::vector<std::int64_t>& offsets) {
  std::vector<std::int64_t> loads(experts);
  std::vector<float> expected(tokens * width);
  for (std::int64_t token = 0; token < tokens; ++token) {
    std::vector<float> gates(given.gates.begin() + token * experts, given.gates.begin() + (token + 1) * experts);
    for (std::int64_t pick = 0; pick < picks; ++pick) {
      const std::int64_t expert = std::ranges::max_element(gates) - gates.begin();
      ++loads[expert];
      for (std::int64_t i = 0; i < width; ++i)
        expected[token * width + i] +=
            gates[expert] * given.gains[expert * width + i] * given.features[token * width + i];
      gates[expert] = -1;
    }
  }
  for (std::int64_t expert = 0; expert < experts; ++expert) {
    if (offsets[expert + 1] - offsets[expert] != loads[expert]) return false;
  }
  return std::ranges::equal(mixed, expected, [](float a, float b) { return std::fabs(a - b) < 1e-5F; });
}

}  // namespace

int main() {
  try {
    std::mt19937 generator(1);
    const layer_inputs given{draw(tokens * width, generator), draw(tokens * experts, generator),
                             draw(experts * width, generator)};
    const layer_outputs results = run_layer(given);
    const bool right = is_right(given, results.mixed.to_vector(), results.offsets.to_vector());
    std::printf("Tokens routed to their experts and back, on the %s: %s\n",
                ax::default_location() == ax::location::cuda ? "GPU" : "CPU", right ? "right" : "WRONG");
    return right ? 0 : 1;
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    return 1;
  }
}
