// Builds a CSR matrix from coordinates in no order, and sorts each row by column. It runs on the GPU if there is one,
// and nothing waits for it until the results are read back and checked.
#include <algorithm>
#include <axiswise/axiswise.hpp>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <random>
#include <tuple>
#include <utility>
#include <vector>

namespace ax = axiswise;

namespace {

constexpr std::int32_t side = 5000;
constexpr std::int64_t entries = 200000;

struct coordinates {
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> columns;
  std::vector<float> values;
  std::vector<std::int32_t> row_sizes = std::vector<std::int32_t>(side);
};

/// Like a graph's edges: a few rows have thousands of entries, most have a few, and some have none.
coordinates draw_coordinates() {
  std::mt19937 generator(1);
  const auto below = [&](std::int32_t limit) { return static_cast<std::int32_t>(generator() % limit); };
  coordinates drawn;
  for (std::int64_t i = 0; i < entries; ++i) {
    const std::int32_t row = below(1 + below(1 + below(side)));
    drawn.rows.push_back(row);
    drawn.columns.push_back(below(side));
    drawn.values.push_back(static_cast<float>(below(100)));
    ++drawn.row_sizes[row];
  }
  return drawn;
}

struct csr_matrix {
  ax::tensor<std::int32_t> offsets;
  ax::tensor<std::int32_t> columns;
  ax::tensor<float> values;
};

csr_matrix build_csr(const coordinates& given) {
  const auto rows = ax::tensor<std::int32_t>::from(given.rows, {entries});
  ax::tensor<std::int32_t> order({entries});
  ax::tensor<std::int32_t> offsets({side + 1});
  ax::group_by(rows, order, offsets);
  csr_matrix matrix{std::move(offsets), ax::gather(ax::tensor<std::int32_t>::from(given.columns, {entries}), order),
                    ax::gather(ax::tensor<float>::from(given.values, {entries}), order)};
  ax::sort_by_key(matrix.columns, matrix.values, matrix.columns, matrix.values, {.offsets = matrix.offsets});
  return matrix;
}

ax::tensor<float> row_sums(const csr_matrix& matrix) { return ax::reduce(matrix.values, {.offsets = matrix.offsets}); }

bool is_right(const coordinates& given, const csr_matrix& matrix, const std::vector<float>& sums) {
  std::vector<std::int64_t> order(entries);
  std::vector<float> expected_sums(side);
  for (std::int64_t i = 0; i < entries; ++i) {
    order[i] = i;
    expected_sums[given.rows[i]] += given.values[i];  // small whole numbers, so exact in any order
  }
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    return std::tie(given.rows[a], given.columns[a]) < std::tie(given.rows[b], given.columns[b]);
  });

  const std::vector<std::int32_t> offsets = matrix.offsets.to_vector();
  const std::vector<std::int32_t> columns = matrix.columns.to_vector();
  const std::vector<float> values = matrix.values.to_vector();
  for (std::int64_t i = 0; i < entries; ++i) {
    const std::int32_t row = given.rows[order[i]];
    if (i < offsets[row] || i >= offsets[row + 1]) return false;
    if (columns[i] != given.columns[order[i]] || values[i] != given.values[order[i]]) return false;
  }
  return sums == expected_sums;
}

}  // namespace

int main() {
  try {
    const coordinates given = draw_coordinates();
    const csr_matrix matrix = build_csr(given);
    const bool right = is_right(given, matrix, row_sums(matrix).to_vector());
    const auto [shortest, longest] = std::ranges::minmax(given.row_sizes);
    std::printf("%d rows of %d to %d entries, on the %s: %s\n", side, shortest, longest,
                ax::default_location() == ax::location::cuda ? "GPU" : "CPU", right ? "right" : "WRONG");
    return right ? 0 : 1;
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    return 1;
  }
}
