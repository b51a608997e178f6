// The calls of <axiswise/custom.cuh> for a few types, behind plain functions. Each instantiation takes seconds to
// compile, so there are few of them, and nvcc never has to read GoogleTest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "axiswise/scan.hpp"
#include "axiswise/sort.hpp"
#include "harness/raw_tensor.hpp"

namespace axiswise::test {

/// A struct of unsigned words. The first is its sort key, and the first two are an affine map, x -> a x + b. The others
/// are a seal made from those two, by which the comparator and the operator know garbage.
struct record_format {
  std::size_t word_bytes;
  std::size_t words;

  [[nodiscard]] std::size_t bytes() const { return word_bytes * words; }
};

/// Word i, from 2 on, before it is cut to a word's width. No record of one repeated poison byte is sealed.
#ifdef __CUDACC__
__host__ __device__
#endif
    constexpr std::uint64_t seal_word(std::uint64_t a, std::uint64_t b, std::uint64_t i) {
  return a * (2 * i + 1) + b + i + 1;
}

struct custom_sort_arguments {
  raw_tensor keys;
  raw_tensor sorted_keys;
  raw_tensor values;
  raw_tensor sorted_payload;
  std::uint64_t key_mask;  ///< the comparator looks at these bits of the key
  int* saw_garbage;        ///< beside the tensors
  sort_options options;
  context ctx;
};

struct custom_sort_call {
  enum class kind { sort, argsort, sort_by_key };

  const char* name;
  kind form;
  record_format keys;
  std::size_t payload_bytes;
  void (*call)(const custom_sort_arguments&);
};

struct custom_scan_arguments {
  raw_tensor x;
  raw_tensor y;
  raw_tensor totals;  ///< null data for none
  const void* identity;
  int* saw_garbage;
  bool exclusive;
  scan_options options;
  context ctx;
};

/// Composes the records' maps, the earlier one first.
struct custom_scan_call {
  record_format items;
  void (*call)(const custom_scan_arguments&);
};

std::vector<custom_sort_call> custom_sort_calls();
std::vector<custom_scan_call> custom_scan_calls();

/// An inclusive sum of a built-in type that notes any operand outside [0, most].
void checked_sum(const view<const int>& x, const view<int>& y, int most, int* saw_garbage, const scan_options& options,
                 const context& ctx);

}  // namespace axiswise::test
