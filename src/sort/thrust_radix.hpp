// CUB's stable radix sort, for the few word types that every sort is reduced to. Each costs seconds to compile.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/job.hpp"

namespace axiswise::detail::thrust_backend {

/// Two arrays that a sort moves words between. Before and after it, the words are in `current`.
template <class Word>
struct double_buffer {
  Word* current;
  Word* spare;
};

/// The bits of a word that decide its order.
struct bit_range {
  int begin;
  int end;
};

/// Leaves `from` as it is. The two arrays must not overlap.
void radix_sort(const std::uint32_t* from, std::uint32_t* to, std::int64_t count, gpu_job& job);

void radix_sort(double_buffer<std::uint32_t>& words, std::int64_t count, bit_range bits, gpu_job& job);
void radix_sort(double_buffer<std::uint64_t>& words, std::int64_t count, bit_range bits, gpu_job& job);

/// `followers` move with `words`.
void radix_sort(double_buffer<std::uint64_t>& words, double_buffer<std::uint64_t>& followers, std::int64_t count,
                bit_range bits, gpu_job& job);

}  // namespace axiswise::detail::thrust_backend
