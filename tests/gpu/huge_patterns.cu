#include "gpu/huge_patterns.hpp"

#include "axiswise/core/cuda_check.cuh"

namespace axiswise::test {
namespace {

constexpr unsigned blocks = 4096;
constexpr unsigned threads = 256;
constexpr std::int64_t grid_threads = std::int64_t{blocks} * threads;

struct cycle {
  int shift;
  __device__ std::uint8_t operator()(std::int64_t i) const { return static_cast<std::uint8_t>(37 * i + shift); }
};

struct sorted_cycle {
  std::int64_t length;
  __device__ std::uint8_t operator()(std::int64_t i) const {
    return static_cast<std::uint8_t>(i % length / (length / 256));
  }
};

struct positions {
  std::int64_t length;
  __device__ std::int64_t operator()(std::int64_t i) const { return i % length; }
};

struct summed_positions {
  std::int64_t length;
  __device__ std::int64_t operator()(std::int64_t i) const {
    const auto n = static_cast<std::uint64_t>(i % length);
    return static_cast<std::int64_t>(n % 2 == 0 ? n / 2 * (n + 1) : (n + 1) / 2 * n);  // wraps as the scan does
  }
};

template <class T, class Pattern>
__global__ void fill_kernel(T* x, std::int64_t size, Pattern pattern) {
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < size; i += grid_threads) x[i] = pattern(i);
}

template <class T, class Pattern>
__global__ void count_kernel(const T* x, std::int64_t size, Pattern pattern, unsigned long long* total) {
  unsigned long long wrong = 0;
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < size; i += grid_threads)
    wrong += x[i] != pattern(i) ? 1 : 0;
  if (wrong != 0) atomicAdd(total, wrong);
}

template <class T, class Pattern>
void fill(tensor<T>& x, Pattern pattern) {
  fill_kernel<<<blocks, threads>>>(x.data(), x.size(), pattern);
  detail::check_cuda(cudaGetLastError(), "fill a tensor");
}

template <class T, class Pattern>
std::uint64_t count_unlike(const tensor<T>& x, Pattern pattern) {
  auto total = tensor<unsigned long long>::from({0}, {1}, location::cuda);
  count_kernel<<<blocks, threads>>>(x.data(), x.size(), pattern, total.data());
  detail::check_cuda(cudaGetLastError(), "check a tensor");
  return total.to_vector()[0];
}

}  // namespace

void fill_with_cycle(tensor<std::uint8_t>& x, int shift) { fill(x, cycle{shift}); }

std::uint64_t count_unlike_cycle(const tensor<std::uint8_t>& x, int shift) { return count_unlike(x, cycle{shift}); }

std::uint64_t count_unlike_sorted_cycle(const tensor<std::uint8_t>& x, std::int64_t length) {
  return count_unlike(x, sorted_cycle{length});
}

void fill_with_positions(tensor<std::int64_t>& x, std::int64_t length) { fill(x, positions{length}); }

std::uint64_t count_unlike_summed_positions(const tensor<std::int64_t>& x, std::int64_t length) {
  return count_unlike(x, summed_positions{length});
}

}  // namespace axiswise::test
