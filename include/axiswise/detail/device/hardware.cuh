// Every intrinsic and piece of PTX that the kernels use, but for those of cluster.cuh. Warp operations involve all 32
// lanes.
#pragma once

#include <cuda_pipeline_primitives.h>
#include <cuda_runtime.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "axiswise/detail/core/portable.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750
#error "axiswise needs sm_75 or later: set CMAKE_CUDA_ARCHITECTURES, or pass nvcc an -arch"
#endif

#define AXISWISE_DEVICE __device__ __forceinline__
/// For code that is seldom run, or run from several places. A kernel that takes microseconds spends much of them
/// fetching instructions, so its usual path should be short and straight.
#define AXISWISE_DEVICE_CALL __device__ __attribute__((noinline))

namespace axiswise::detail {

inline constexpr unsigned all_lanes = 0xffffffffU;

AXISWISE_DEVICE int thread_id() { return static_cast<int>(threadIdx.x); }
AXISWISE_DEVICE int block_threads() { return static_cast<int>(blockDim.x); }
AXISWISE_DEVICE int lane_id() { return static_cast<int>(threadIdx.x % warp_size); }
AXISWISE_DEVICE unsigned lanes_below() { return (1U << lane_id()) - 1; }
AXISWISE_DEVICE int warp_id() { return static_cast<int>(threadIdx.x / warp_size); }

/// The block's dynamic shared memory, as a T. Kernels have no static shared memory.
template <class T>
AXISWISE_DEVICE T* shared_memory() {
#ifdef AXISWISE_EMULATOR
  return static_cast<T*>(emulator::shared_memory());
#else
  extern __shared__ __align__(256) unsigned char axiswise_shared_bytes[];
  return reinterpret_cast<T*>(axiswise_shared_bytes);
#endif
}

AXISWISE_DEVICE void sync_block() { __syncthreads(); }
AXISWISE_DEVICE bool sync_block_any(bool condition) { return __syncthreads_or(condition ? 1 : 0) != 0; }
AXISWISE_DEVICE void sync_warp() { __syncwarp(); }

AXISWISE_DEVICE unsigned ballot(bool condition) { return __ballot_sync(all_lanes, condition ? 1 : 0); }
AXISWISE_DEVICE bool warp_any(bool condition) { return __any_sync(all_lanes, condition ? 1 : 0) != 0; }
/// The lanes that hold the same value as this one.
AXISWISE_DEVICE unsigned matching_lanes(unsigned value) { return __match_any_sync(all_lanes, value); }

AXISWISE_DEVICE unsigned multiply_high(unsigned a, unsigned b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return static_cast<unsigned>(std::uint64_t{a} * b >> 32);
#endif
}

AXISWISE_DEVICE unsigned byte_of(std::uint32_t word, int byte) {
#ifdef __CUDA_ARCH__
  return __byte_perm(word, 0, 0x4440 + byte);
#else
  return word >> (8 * byte) & 0xff;
#endif
}

/// The low halves of two words, side by side.
AXISWISE_DEVICE std::uint32_t low_halves(std::uint32_t first, std::uint32_t second) {
#ifdef __CUDA_ARCH__
  return __byte_perm(first, second, 0x5410);
#else
  return (first & 0xffff) | second << 16;
#endif
}

/// Makes the compiler forget what it knows of a word. Otherwise it may keep everything derived from the word in
/// registers, across loops and barriers, and spill.
template <class Word>
AXISWISE_DEVICE void hide_from_optimizer([[maybe_unused]] Word& word) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Word) == 8) {
    asm volatile("" : "+l"(word));
  } else {
    asm volatile("" : "+r"(word));
  }
#endif
}

/// Within two units of the last place, for a divisor below 2^126.
AXISWISE_DEVICE float rough_quotient(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fdividef(a, b);
#else
  return a / b;
#endif
}

/// For x <= 0. A float's is within 2 + 1.2 |x| units of the last place, and may be 0 in place of a subnormal.
AXISWISE_DEVICE float rough_exp(float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x * 1.442695041F));
  return result;
#else
  return std::exp(x);
#endif
}

AXISWISE_DEVICE double rough_exp(double x) { return std::exp(x); }

/// Into [0, 1], where NaN becomes 0. It costs nothing after a product.
AXISWISE_DEVICE float saturated(float x) {
#ifdef __CUDA_ARCH__
  return __saturatef(x);
#else
  return x > 0 ? lesser(x, 1.0F) : 0;
#endif
}

// Both ignore a NaN. The C library's versions pass a signalling one on.

AXISWISE_DEVICE float greater_number(float a, float b) {
#ifdef __CUDA_ARCH__
  return fmaxf(a, b);
#else
  return a != a || b > a ? b : a;
#endif
}

AXISWISE_DEVICE float lesser_number(float a, float b) { return -greater_number(-a, -b); }

AXISWISE_DEVICE float greater_or_nan(float a, float b) {
#if __CUDA_ARCH__ >= 800
  float result;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
#else
  return b != b || b > a ? b : a;
#endif
}

AXISWISE_DEVICE int count_bits(unsigned mask) { return __popc(mask); }
AXISWISE_DEVICE int count_bits(std::uint64_t mask) { return __popcll(mask); }
/// The position of the lowest or highest set bit; -1 if there is none.
AXISWISE_DEVICE int lowest_bit(unsigned mask) { return __ffs(static_cast<int>(mask)) - 1; }
AXISWISE_DEVICE int lowest_bit(std::uint64_t mask) { return __ffsll(static_cast<long long>(mask)) - 1; }
AXISWISE_DEVICE int highest_bit(std::uint32_t mask) { return 31 - __clz(static_cast<int>(mask)); }
AXISWISE_DEVICE int highest_bit(std::uint64_t mask) { return 63 - __clzll(static_cast<long long>(mask)); }

/// Moves a value of any size between lanes, 32 bits at a time.
template <class T, class Exchange>
AXISWISE_DEVICE T exchange_words(T value, Exchange exchange) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (std::size_t i = 0; i < sizeof(words) / 4; ++i) words[i] = exchange(words[i]);
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

template <class T>
AXISWISE_DEVICE T shuffle(const T& value, int lane) {
  return exchange_words(value, [=](unsigned word) { return __shfl_sync(all_lanes, word, lane); });
}

/// For a value that all lanes have. The compiler then knows that, and can keep it in the warp's own registers.
template <class T>
AXISWISE_DEVICE T warp_uniform(const T& value) {
#ifdef __CUDA_ARCH__
  return shuffle(value, 0);
#else
  return value;
#endif
}

/// The value of the lane `distance` below; a lane with none that far below keeps its own.
template <class T>
AXISWISE_DEVICE T shuffle_up(const T& value, int distance) {
  return exchange_words(value, [=](unsigned word) { return __shfl_up_sync(all_lanes, word, distance); });
}

template <class T>
AXISWISE_DEVICE T shuffle_down(const T& value, int distance) {
  return exchange_words(value, [=](unsigned word) { return __shfl_down_sync(all_lanes, word, distance); });
}

template <class T>
AXISWISE_DEVICE T shuffle_xor(const T& value, int mask) {
  return exchange_words(value, [=](unsigned word) { return __shfl_xor_sync(all_lanes, word, mask); });
}

/// Combines all lanes' values with a commutative operator; every lane gets the result.
template <class T, class Combine>
AXISWISE_DEVICE T warp_reduce(T value, Combine combine) {
#pragma unroll
  for (int mask = 1; mask < warp_size; mask *= 2) value = combine(value, shuffle_xor(value, mask));
  return value;
}

template <class T>
AXISWISE_DEVICE T warp_min(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 4) return __reduce_min_sync(all_lanes, value);
  if constexpr (std::is_same_v<T, std::uint64_t>) {
    const unsigned high = __reduce_min_sync(all_lanes, static_cast<unsigned>(value >> 32));
    return T{high} << 32 | __reduce_min_sync(all_lanes, value >> 32 == high ? static_cast<unsigned>(value) : ~0U);
  }
#endif
  return warp_reduce(value, [](T a, T b) { return lesser(a, b); });
}

template <class T>
AXISWISE_DEVICE T warp_max(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 4) return __reduce_max_sync(all_lanes, value);
  if constexpr (std::is_same_v<T, std::uint64_t>) return ~warp_min(~value);
#endif
  return warp_reduce(value, [](T a, T b) { return greater(a, b); });
}

AXISWISE_DEVICE std::uint32_t warp_or(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(all_lanes, value);
#else
  return warp_reduce(value, [](std::uint32_t a, std::uint32_t b) { return a | b; });
#endif
}

AXISWISE_DEVICE std::uint64_t warp_or(std::uint64_t value) {
  return exchange_words(value, [](std::uint32_t word) { return warp_or(word); });
}

AXISWISE_DEVICE std::uint32_t warp_sum(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(all_lanes, value);
#else
  return warp_reduce(value, [](std::uint32_t a, std::uint32_t b) { return a + b; });
#endif
}

/// In parts narrow enough that their sums fit 32 bits.
AXISWISE_DEVICE std::uint64_t warp_sum(std::uint64_t value) {
  constexpr int part_bits = 22;
  std::uint64_t sum = 0;
#pragma unroll
  for (int shift = 0; shift < 64; shift += part_bits) {
    sum += std::uint64_t{warp_sum(static_cast<std::uint32_t>(value >> shift) & ((1U << part_bits) - 1))} << shift;
  }
  return sum;
}

AXISWISE_DEVICE std::uint32_t atomic_add(std::uint32_t* counter, std::uint32_t amount) {
  return atomicAdd(counter, amount);
}

AXISWISE_DEVICE std::uint64_t atomic_add(std::uint64_t* counter, std::uint64_t amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), static_cast<unsigned long long>(amount));
}

AXISWISE_DEVICE void atomic_or(std::uint32_t* word, std::uint32_t bits) { atomicOr(word, bits); }
/// The type by which CUDA's atomics know an integer of 32 or 64 bits.
template <class T>
using atomic_word =
    std::conditional_t<sizeof(T) == 4, T, std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>;

template <class T>
AXISWISE_DEVICE void atomic_max(T* word, atomic_word<T> value) {
  atomicMax(reinterpret_cast<atomic_word<T>*>(word), value);
}

template <class T>
AXISWISE_DEVICE void atomic_min(T* word, atomic_word<T> value) {
  atomicMin(reinterpret_cast<atomic_word<T>*>(word), value);
}

/// Stores `value` if the word is `expected`, and returns what it was.
template <class T>
AXISWISE_DEVICE T compare_and_swap(T* word, atomic_word<T> expected, atomic_word<T> value) {
  return atomicCAS(reinterpret_cast<atomic_word<T>*>(word), expected, value);
}

AXISWISE_DEVICE void add_in_shared(std::uint32_t* word, std::uint32_t amount) { atomic_add(word, amount); }

/// Shared memory has no native 64-bit add. An amount that fits the low half and does not carry takes one atomic.
AXISWISE_DEVICE void add_in_shared(std::uint64_t* word, std::uint64_t amount) {
  auto* const halves = reinterpret_cast<std::uint32_t*>(word);
  const auto low = static_cast<std::uint32_t>(amount);
  const bool carries = low != 0 && atomic_add(halves, low) + low < low;
  const std::uint32_t high = static_cast<std::uint32_t>(amount >> 32) + (carries ? 1 : 0);
  if (high != 0) atomic_add(halves + 1, high);
}

/// Orders this thread's earlier accesses before its later ones, as the whole GPU sees them.
AXISWISE_DEVICE void fence() { __threadfence(); }

// Words that blocks pass to each other carry their own state, so relaxed order at GPU scope is enough.

AXISWISE_DEVICE std::uint64_t load_relaxed(const std::uint64_t* word) {
#ifdef __CUDA_ARCH__
  std::uint64_t value;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(__cvta_generic_to_global(word)) : "memory");
  return value;
#else
  return *static_cast<const volatile std::uint64_t*>(word);
#endif
}

AXISWISE_DEVICE void store_relaxed(std::uint64_t* word, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(__cvta_generic_to_global(word)), "l"(value) : "memory");
#else
  *static_cast<volatile std::uint64_t*>(word) = value;
#endif
}

AXISWISE_DEVICE std::uint32_t load_relaxed(const std::uint32_t* word) {
#ifdef __CUDA_ARCH__
  std::uint32_t value;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(__cvta_generic_to_global(word)) : "memory");
  return value;
#else
  return *static_cast<const volatile std::uint32_t*>(word);
#endif
}

AXISWISE_DEVICE void store_relaxed(std::uint32_t* word, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(__cvta_generic_to_global(word)), "r"(value) : "memory");
#else
  *static_cast<volatile std::uint32_t*>(word) = value;
#endif
}

/// For an address that the compiler has lost track of, and would otherwise test at each access.
template <class T>
AXISWISE_DEVICE T* in_global_memory(T* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

/// A predicated store of an unsigned integer. Given an `if`, the compiler branches around the work that makes the
/// address, and a thread's items then no longer overlap. The compiler is not told of the write, for the same reason, so
/// the kernel must not touch that address otherwise, unless before a barrier.
template <class Bits>
AXISWISE_DEVICE void store_global_if(bool condition, Bits* global, Bits value) {
#ifdef __CUDA_ARCH__
  const std::size_t address = __cvta_generic_to_global(global);
  const unsigned flag = condition;
#define AXISWISE_STORE_IF(type, operand)                                                 \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global." type " [%1], %2; }" \
               :                                                                         \
               : "r"(flag), "l"(address), operand)
  if constexpr (sizeof(Bits) == 1) AXISWISE_STORE_IF("u8", "r"(unsigned{value}));
  if constexpr (sizeof(Bits) == 2) AXISWISE_STORE_IF("u16", "r"(unsigned{value}));
  if constexpr (sizeof(Bits) == 4) AXISWISE_STORE_IF("u32", "r"(value));
  if constexpr (sizeof(Bits) == 8) AXISWISE_STORE_IF("u64", "l"(value));
#undef AXISWISE_STORE_IF
#else
  if (condition) *global = value;
#endif
}

/// A hint to bring bytes into L2. Address and size are multiples of 16. Cards before sm_90 ignore it.
AXISWISE_DEVICE void prefetch([[maybe_unused]] const void* global, [[maybe_unused]] unsigned bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(__cvta_generic_to_global(global)), "r"(bytes));
#endif
}

/// The same for one word, on any card.
AXISWISE_DEVICE void prefetch_word([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(global)));
#endif
}

/// In a kernel started by `launch_overlapped`, comes before any access to global memory but a `prefetch`.
AXISWISE_DEVICE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
#elif defined(AXISWISE_EMULATOR)
  emulator::wait_for_previous_kernel();
#endif
}

/// Follows that wait, and lets the next overlapped kernel start before this one ends. It is never for the last kernel
/// of a call: the caller's next kernel may ask to overlap and yet not wait, as CUB 3.0's merge sort does below sm_90.
AXISWISE_DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;" : : : "memory");
#elif defined(AXISWISE_EMULATOR)
  emulator::let_next_kernel_start();
#endif
}

/// Belongs in every loop that waits for another block.
AXISWISE_DEVICE void pause() { __nanosleep(20); }

template <class T>
inline constexpr bool copies_asynchronously =
    alignof(T) == sizeof(T) && (sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16);

/// Starts copying one item from global to shared memory. It has arrived, for this thread, after `finish_copies`.
template <class T>
AXISWISE_DEVICE void start_copy(T* shared, const T* global) {
  if constexpr (copies_asynchronously<T>) {
    __pipeline_memcpy_async(shared, global, sizeof(T));
  } else {
    *shared = *global;
  }
}

AXISWISE_DEVICE void finish_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

}  // namespace axiswise::detail
