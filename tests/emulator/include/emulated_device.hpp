// CUDA's keywords, built-in variables and intrinsics, as far as the kernels use them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "emulator.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)

#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(bytes) alignas(bytes)
#define __shared__ static_shared_memory_is_not_emulated

struct alignas(8) uint2 {
  unsigned x, y;
};

struct uint3 {
  unsigned x, y, z;
};

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
  unsigned x, y, z;
};

inline thread_local uint3 threadIdx;
inline thread_local uint3 blockIdx;
inline thread_local uint3 blockDim;
inline thread_local uint3 gridDim;

namespace axiswise::emulator {

enum class warp_operation { sync, ballot, match, shuffle, shuffle_up, shuffle_down, shuffle_xor };

// Each of these waits until all 32 lanes have come with the same operation. They are not inline, so that a sanitized
// build spends no checks on them.

/// The lanes whose word is not zero.
unsigned vote(warp_operation operation, unsigned mask, std::uint32_t word);
unsigned lanes_with_word(unsigned mask, std::uint32_t word);
std::uint32_t word_of_lane(warp_operation operation, unsigned mask, std::uint32_t word, unsigned source);

/// Waits for every thread of the block that has not exited, and returns how many of them voted.
int meet_block(bool votes);

/// Lets other warps and blocks run.
void sleep();

/// Comes before each atomicAdd, and puts the lanes in the order that the settings ask for.
void queue_for_add(const void* address);

template <class T>
T read_lane(warp_operation operation, unsigned mask, T value, unsigned source) {
  static_assert(sizeof(T) == sizeof(std::uint32_t), "the emulator shuffles 32 bits at a time");
  return __builtin_bit_cast(T, word_of_lane(operation, mask, __builtin_bit_cast(std::uint32_t, value), source));
}

/// Only one fiber of a launch runs at a time, so a plain update is atomic.
template <class T>
T replace(T* address, T value) {
  const T old = *address;
  *address = value;
  return old;
}

template <class T>
using not_deduced = typename std::common_type<T>::type;

}  // namespace axiswise::emulator

inline void __syncthreads() { axiswise::emulator::meet_block(false); }
inline int __syncthreads_or(int predicate) { return axiswise::emulator::meet_block(predicate != 0) != 0 ? 1 : 0; }
inline void __threadfence() {}
inline void __nanosleep(unsigned) { axiswise::emulator::sleep(); }

inline void __syncwarp(unsigned mask = ~0U) {
  axiswise::emulator::vote(axiswise::emulator::warp_operation::sync, mask, 0);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  using namespace axiswise::emulator;
  return vote(warp_operation::ballot, mask, static_cast<std::uint32_t>(predicate));
}

inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0 ? 1 : 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) == mask ? 1 : 0; }

inline unsigned __match_any_sync(unsigned mask, unsigned value) {
  return axiswise::emulator::lanes_with_word(mask, value);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int source) {
  using namespace axiswise::emulator;
  return read_lane(warp_operation::shuffle, mask, value, static_cast<unsigned>(source));
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance) {
  using namespace axiswise::emulator;
  const unsigned lane = threadIdx.x % 32;
  return read_lane(warp_operation::shuffle_up, mask, value, lane >= distance % 32 ? lane - distance : lane);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance) {
  using namespace axiswise::emulator;
  const unsigned lane = threadIdx.x % 32;
  return read_lane(warp_operation::shuffle_down, mask, value, lane + distance % 32 < 32 ? lane + distance : lane);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped) {
  using namespace axiswise::emulator;
  return read_lane(warp_operation::shuffle_xor, mask, value, threadIdx.x ^ static_cast<unsigned>(flipped));
}

template <class T>
T atomicAdd(T* address, axiswise::emulator::not_deduced<T> amount) {
  axiswise::emulator::queue_for_add(address);
  return axiswise::emulator::replace<T>(address, *address + amount);
}

template <class T>
T atomicOr(T* address, axiswise::emulator::not_deduced<T> bits) {
  return axiswise::emulator::replace<T>(address, *address | bits);
}

template <class T>
T atomicAnd(T* address, axiswise::emulator::not_deduced<T> bits) {
  return axiswise::emulator::replace<T>(address, *address & bits);
}

template <class T>
T atomicMax(T* address, axiswise::emulator::not_deduced<T> value) {
  return axiswise::emulator::replace<T>(address, std::max(*address, value));
}

template <class T>
T atomicMin(T* address, axiswise::emulator::not_deduced<T> value) {
  return axiswise::emulator::replace<T>(address, std::min(*address, value));
}

template <class T>
T atomicCAS(T* address, axiswise::emulator::not_deduced<T> expected, axiswise::emulator::not_deduced<T> value) {
  return axiswise::emulator::replace<T>(address, *address == expected ? value : *address);
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(static_cast<unsigned>(bits)); }
inline int __clzll(long long bits) { return bits == 0 ? 64 : __builtin_clzll(static_cast<unsigned long long>(bits)); }

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
