#include "sort/thrust_radix.hpp"

#include "thrust/cub_call.cuh"
// CUB must come after it.
#include <cub/device/device_radix_sort.cuh>
#include <limits>

namespace axiswise::detail::thrust_backend {
namespace {

constexpr const char* what = "sort with CUB";

/// Calls f with the count, as an int if it fits: CUB then sorts 32-bit words in larger tiles.
template <class F>
void with_narrow_count(std::int64_t count, F f) {
  if (count <= std::numeric_limits<int>::max()) {
    f(static_cast<int>(count));
  } else {
    f(count);
  }
}

template <class Word, class Count>
void sort_words(double_buffer<Word>& words, Count count, bit_range bits, gpu_job& job) {
  cub::DoubleBuffer<Word> keys(words.current, words.spare);
  call_cub(job, what, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, count, bits.begin, bits.end, job.stream());
  });
  words = {keys.Current(), keys.Alternate()};
}

}  // namespace

void radix_sort(const std::uint32_t* from, std::uint32_t* to, std::int64_t count, gpu_job& job) {
  with_narrow_count(count, [&](auto narrow_count) {
    call_cub(job, what, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, from, to, narrow_count, 0, 32, job.stream());
    });
  });
}

void radix_sort(double_buffer<std::uint32_t>& words, std::int64_t count, bit_range bits, gpu_job& job) {
  with_narrow_count(count, [&](auto narrow_count) { sort_words(words, narrow_count, bits, job); });
}

void radix_sort(double_buffer<std::uint64_t>& words, std::int64_t count, bit_range bits, gpu_job& job) {
  sort_words(words, count, bits, job);
}

void radix_sort(double_buffer<std::uint64_t>& words, double_buffer<std::uint64_t>& followers, std::int64_t count,
                bit_range bits, gpu_job& job) {
  cub::DoubleBuffer<std::uint64_t> keys(words.current, words.spare);
  cub::DoubleBuffer<std::uint64_t> values(followers.current, followers.spare);
  call_cub(job, what, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count, bits.begin, bits.end, job.stream());
  });
  words = {keys.Current(), keys.Alternate()};
  followers = {values.Current(), values.Alternate()};
}

}  // namespace axiswise::detail::thrust_backend
