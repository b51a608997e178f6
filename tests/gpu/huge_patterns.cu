#include "gpu/huge_patterns.hpp"

#include "axiswise/detail/device/cuda_check.cuh"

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

__device__ std::uint64_t mixed(std::uint64_t z) {
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

template <class T>
struct noise {
  __device__ T operator()(std::int64_t i) const {
    const std::uint64_t bits = mixed(i + 1);
    const bool is_peak = bits >> 40 == 0;
    return static_cast<T>(sizeof(T) > 1 ? bits : is_peak ? bits | 0x80 : bits & 0x7f);
  }
};

struct terms_of {
  progression numbers;
  __device__ std::int64_t operator()(std::int64_t i) const { return numbers.first + i * numbers.step; }
};

struct picked_noise {
  terms_of starts;
  std::int64_t length;
  __device__ std::uint8_t operator()(std::int64_t i) const {
    return noise<std::uint8_t>{}(starts(i / length) + i % length);
  }
};

struct sieved_noise {
  progression places;
  __device__ std::uint8_t operator()(std::int64_t i) const {
    return (i - places.first) % places.step == 0 ? noise<std::uint8_t>{}(i) : 0;
  }
};

struct thirds {
  __device__ std::uint8_t operator()(std::int64_t i) const { return static_cast<std::uint8_t>(i % 3); }
};

struct nonzero_thirds {
  std::int64_t length;
  __device__ std::int64_t operator()(std::int64_t i) const { return i + i / 2 + 1 < length ? i + i / 2 + 1 : -1; }
};

template <class T, class Pattern>
struct differs {
  const T* x;
  Pattern pattern;
  __device__ bool operator()(std::int64_t i) const { return x[i] != pattern(i); }
};

template <class T>
struct falls {
  const T* y;
  std::int64_t length;
  __device__ bool operator()(std::int64_t i) const { return i % length != 0 && y[i] < y[i - 1]; }
};

/// Sums to zero if each row of y has that row's noise, in any order.
template <class T>
struct checksum_change {
  const T* y;
  std::int64_t length;
  __device__ std::uint64_t operator()(std::int64_t i) const {
    const auto row = static_cast<std::uint64_t>(i / length) << 32;
    return mixed(row | y[i]) - mixed(row | noise<T>{}(i));
  }
};

template <class T>
struct step_differs {
  const std::uint32_t* y;
  std::int64_t length;
  __device__ bool operator()(std::int64_t i) const { return y[i] - (i % length == 0 ? 0 : y[i - 1]) != noise<T>{}(i); }
};

/// The indices of each row's k greatest bytes of noise.
struct top_list {
  const std::int64_t* indices;
  std::int64_t k;
  std::int64_t length;

  [[nodiscard]] __device__ bool precedes(std::int64_t row, std::int64_t a, std::int64_t b) const {
    const std::uint8_t first = noise<std::uint8_t>{}(row * length + a);
    const std::uint8_t second = noise<std::uint8_t>{}(row * length + b);
    return first > second || (first == second && a < b);
  }
};

struct is_out_of_place : top_list {
  __device__ bool operator()(std::int64_t i) const {
    return indices[i] < 0 || indices[i] >= length || (i % k != 0 && !precedes(i / k, indices[i - 1], indices[i]));
  }
};

struct precedes_last_listed : top_list {
  __device__ bool operator()(std::int64_t i) const {
    const std::int64_t row = i / length;
    return precedes(row, i % length, indices[row * k + k - 1]);
  }
};

template <class T, class Pattern>
__global__ void fill_kernel(T* x, std::int64_t size, Pattern pattern) {
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < size; i += grid_threads) x[i] = pattern(i);
}

template <class Term>
__global__ void sum_kernel(std::int64_t size, Term term, unsigned long long* total) {
  unsigned long long sum = 0;
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < size; i += grid_threads) sum += term(i);
  if (sum != 0) atomicAdd(total, sum);
}

template <class T, class Pattern>
void fill(tensor<T>& x, Pattern pattern) {
  fill_kernel<<<blocks, threads>>>(x.data(), x.size(), pattern);
  detail::check_cuda(cudaGetLastError(), "fill a tensor");
}

/// It wraps.
template <class Term>
std::uint64_t sum_over(std::int64_t size, Term term) {
  auto total = tensor<unsigned long long>::from({0}, {1}, location::cuda);
  sum_kernel<<<blocks, threads>>>(size, term, total.data());
  detail::check_cuda(cudaGetLastError(), "check a tensor");
  return total.to_vector()[0];
}

template <class T, class Pattern>
std::uint64_t count_unlike(const tensor<T>& x, Pattern pattern) {
  return sum_over(x.size(), differs<T, Pattern>{x.data(), pattern});
}

template <class T>
std::int64_t row_length(const tensor<T>& x) {
  return x.shape()[x.shape().size() - 1];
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

template <class T>
void fill_with_noise(tensor<T>& x) {
  fill(x, noise<T>{});
}

template <class T>
std::uint64_t count_unlike_sorted_noise(const tensor<T>& y) {
  const bool has_same_items = sum_over(y.size(), checksum_change<T>{y.data(), row_length(y)}) == 0;
  return sum_over(y.size(), falls<T>{y.data(), row_length(y)}) + (has_same_items ? 0 : 1);
}

// A list in strict order has k - 1 items before its last, so any more in the row were left out.
std::uint64_t count_unlike_top_of_noise(const tensor<std::int64_t>& indices, std::int64_t length) {
  const top_list top{indices.data(), row_length(indices), length};
  if (const std::uint64_t wrong = sum_over(indices.size(), is_out_of_place{top})) return wrong;
  const std::int64_t rows = indices.size() / top.k;
  return sum_over(rows * length, precedes_last_listed{top}) - rows * (top.k - 1);
}

template <class T>
std::uint64_t count_unlike_summed_noise(const tensor<std::uint32_t>& y) {
  return sum_over(y.size(), step_differs<T>{y.data(), row_length(y)});
}

template void fill_with_noise(tensor<std::uint8_t>&);
template void fill_with_noise(tensor<std::uint32_t>&);
template std::uint64_t count_unlike_sorted_noise(const tensor<std::uint8_t>&);
template std::uint64_t count_unlike_sorted_noise(const tensor<std::uint32_t>&);
template std::uint64_t count_unlike_summed_noise<std::uint8_t>(const tensor<std::uint32_t>&);
template std::uint64_t count_unlike_summed_noise<std::uint32_t>(const tensor<std::uint32_t>&);

void fill_with_progression(tensor<std::int64_t>& x, progression numbers) { fill(x, terms_of{numbers}); }

std::uint64_t count_unlike_picked_noise(const tensor<std::uint8_t>& y, progression starts) {
  return count_unlike(y, picked_noise{{starts}, row_length(y)});
}

std::uint64_t count_unlike_sieved_noise(const tensor<std::uint8_t>& y, progression places) {
  return count_unlike(y, sieved_noise{places});
}

void fill_with_thirds(tensor<std::uint8_t>& mask) { fill(mask, thirds{}); }

std::uint64_t count_unlike_nonzero_thirds(const tensor<std::int64_t>& indices) {
  return count_unlike(indices, nonzero_thirds{indices.size()});
}

}  // namespace axiswise::test
