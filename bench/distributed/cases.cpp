#include "cases.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

namespace axiswise::bench {
namespace {

using distributed::communicator;
using item_function = float (*)(std::int64_t index);

std::uint64_t mixed(std::uint64_t z) {
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

/// Nearly: the sum of three uniforms.
float normal_at(std::int64_t index) {
  const std::uint64_t bits = mixed((index + 1) * 0x9e3779b97f4a7c15);
  const std::uint64_t sum = (bits & 0x1fffff) + (bits >> 21 & 0x1fffff) + (bits >> 42 & 0x1fffff);
  return static_cast<float>(sum) * 0x1p-20F - 3;
}

float constant_at(std::int64_t /*index*/) { return 1; }

/// A rank's columns of a matrix whose items are numbered row by row.
tensor<float> make_share(item_function item, std::int64_t rows, std::int64_t pitch, std::int64_t begin,
                         std::int64_t length, const context& ctx) {
  std::vector<float> items(rows * length);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t i = 0; i < length; ++i) items[row * length + i] = item(row * pitch + begin + i);
  }
  return tensor<float>::from(items, rows == 1 ? dims{length} : dims{rows, length}, location::cuda, ctx);
}

/// Rank 0 gets `none`.
template <class T>
T from_previous_rank(const communicator& ranks, const T& own, T none) {
  MPI_Sendrecv(&own, sizeof(T), MPI_BYTE, ranks.rank() + 1 < ranks.size() ? ranks.rank() + 1 : MPI_PROC_NULL, 0, &none,
               sizeof(T), MPI_BYTE, ranks.rank() > 0 ? ranks.rank() - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  return none;
}

template <class Result>
struct share_and_result {
  tensor<float> x;
  tensor<Result> result;

  share_and_result(item_function item, const communicator& ranks, std::int64_t length, const context& ctx)
      : x(make_share(item, 1, 0, ranks.rank() * length, length, ctx)), result({length}, location::cuda, ctx) {}
};

sharded_case sort_case(const std::string& data, item_function item, std::int64_t length) {
  return {"sort/f32/" + std::to_string(length) + data, [=](const communicator& ranks, const context& ctx) {
            const auto t = std::make_shared<share_and_result<float>>(item, ranks, length, ctx);
            const auto is_right = [=] {
              const std::vector<float> sorted = t->result.to_vector();
              std::uint64_t difference = 0;  // of the items' and the results' hashes
              for (std::int64_t i = 0; i < length; ++i) {
                difference +=
                    mixed(std::hash<float>()(sorted[i])) - mixed(std::hash<float>()(item(ranks.rank() * length + i)));
              }
              MPI_Allreduce(MPI_IN_PLACE, &difference, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
              const float before = from_previous_rank(ranks, sorted.back(), sorted.front());
              return difference == 0 && before <= sorted.front() && std::is_sorted(sorted.begin(), sorted.end());
            };
            return sharded_trial{[=] { distributed::sort(ranks, t->x, t->result, {}, ctx); },
                                 [=] { sort(t->x, t->result, {}, ctx); }, is_right};
          }};
}

sharded_case argsort_case(std::int64_t length) {
  return {"argsort/f32/" + std::to_string(length), [=](const communicator& ranks, const context& ctx) {
            const auto t = std::make_shared<share_and_result<std::int64_t>>(normal_at, ranks, length, ctx);
            const auto is_right = [=] {
              const std::vector<std::int64_t> order = t->result.to_vector();
              auto before = from_previous_rank<std::int64_t>(ranks, order.back(), -1);
              return std::all_of(order.begin(), order.end(), [&](std::int64_t index) {
                const bool rises =
                    before < 0 || std::pair(normal_at(before), before) < std::pair(normal_at(index), index);
                before = index;
                return rises && index >= 0 && index < ranks.size() * length;
              });
            };
            return sharded_trial{[=] { distributed::argsort(ranks, t->x, t->result, {}, ctx); },
                                 [=] { argsort(t->x, t->result, {}, ctx); }, is_right};
          }};
}

sharded_case scan_case(std::int64_t length) {
  return {"scan/f32/" + std::to_string(length), [=](const communicator& ranks, const context& ctx) {
            const auto t = std::make_shared<share_and_result<float>>(normal_at, ranks, length, ctx);
            const auto is_right = [=] {
              const std::vector<float> sums = t->result.to_vector();
              const std::int64_t begin = ranks.rank() * length;
              double own = 0;
              for (std::int64_t i = 0; i < length; ++i) own += normal_at(begin + i);
              double sum = 0;
              MPI_Scan(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
              sum -= own;
              // Sums of this data grow as the root of their count, and so do their errors.
              const double tolerance = 1e-4 * std::sqrt(static_cast<double>(begin + length));
              for (std::int64_t i = 0; i < length; ++i) {
                sum += normal_at(begin + i);
                if (!(std::fabs(sums[i] - sum) <= tolerance)) return false;
              }
              return true;
            };
            return sharded_trial{[=] { distributed::inclusive_scan(ranks, t->x, t->result, {}, ctx); },
                                 [=] { inclusive_scan(t->x, t->result, {}, ctx); }, is_right};
          }};
}

sharded_case topk_case(std::int64_t rows, std::int64_t k) {
  constexpr std::int64_t vocabulary = 128256;
  struct tensors {
    tensor<float> x;
    values_and_indices<float> top;
  };
  const std::string name = "topk/f32/" + std::to_string(rows) + "x128256/k" + std::to_string(k);
  return {name, [=](const communicator& ranks, const context& ctx) {
            const std::int64_t begin = vocabulary * ranks.rank() / ranks.size();
            const std::int64_t length = vocabulary * (ranks.rank() + 1) / ranks.size() - begin;
            const dims shape = rows == 1 ? dims{k} : dims{rows, k};
            const auto t = std::make_shared<tensors>(
                tensors{make_share(normal_at, rows, vocabulary, begin, length, ctx),
                        {tensor<float>(shape, location::cuda, ctx), tensor<std::int64_t>(shape, location::cuda, ctx)}});
            const auto is_right = [=] {
              const std::vector<float> values = t->top.values.to_vector();
              const std::vector<std::int64_t> indices = t->top.indices.to_vector();
              std::vector<std::pair<float, std::int64_t>> order(vocabulary);
              for (std::int64_t row = 0; row < rows; ++row) {
                for (std::int64_t i = 0; i < vocabulary; ++i) order[i] = {-normal_at(row * vocabulary + i), i};
                std::partial_sort(order.begin(), order.begin() + k, order.end());
                for (std::int64_t i = 0; i < k; ++i) {
                  if (order[i] != std::pair(-values[row * k + i], indices[row * k + i])) return false;
                }
              }
              return true;
            };
            const std::int64_t own_k = std::min(k, length);
            const auto on_share = [=] {
              topk(t->x, own_k, t->top.values.slice(-1, 0, own_k), t->top.indices.slice(-1, 0, own_k), {}, ctx);
            };
            return sharded_trial{[=] { distributed::topk(ranks, t->x, k, t->top.values, t->top.indices, {}, ctx); },
                                 on_share, is_right};
          }};
}

}  // namespace

std::vector<sharded_case> sharded_cases(std::int64_t length) {
  return {sort_case("", normal_at, length),
          sort_case("/constant", constant_at, length),
          argsort_case(length),
          scan_case(length),
          topk_case(1, 50),
          topk_case(64, 50),
          topk_case(1024, 50),
          topk_case(64, 2048)};
}

}  // namespace axiswise::bench
