// Turns a caller's type and comparator into keys that the comparison sorts can hold in registers.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/opaque.hpp"
#include "axiswise/detail/device/copy.cuh"
#include "axiswise/detail/sort/tuning.hpp"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// The caller's comparator, over opaque keys or pointers to keys. Swapping its operands reverses the order and keeps
/// ties as they are.
template <class T, class Less, bool Descending>
struct directed_less {
  Less less;

  AXISWISE_DEVICE bool operator()(const T* a, const T* b) { return Descending ? less(*b, *a) : less(*a, *b); }

  AXISWISE_DEVICE bool operator()(const opaque<T>& a, const opaque<T>& b) {
    const revealed<T> first(a);
    const revealed<T> second(b);
    return (*this)(&first.value, &second.value);
  }
};

struct pointer_parameters {
  erased_rows items;
  const std::byte** pointers;  ///< packed rows
  std::int64_t rows;
  std::int64_t length;
};

template <class Word>
__global__ void __launch_bounds__(pointer_threads)
    point_at_items_kernel(row_grid grid, const __grid_constant__ pointer_parameters p) {
  const std::int64_t n = grid.row() * pointer_threads + thread_id();
  if (n < p.rows * p.length) p.pointers[n] = p.items.item(n / p.length, n % p.length);
}

/// A thread a word, so that both sides are coalesced.
template <class Word>
__global__ void __launch_bounds__(pointer_threads)
    copy_pointees_kernel(row_grid grid, const __grid_constant__ pointer_parameters p) {
  const auto words = static_cast<std::int64_t>(p.items.item_bytes / sizeof(Word));
  const std::int64_t word = grid.row() * pointer_threads + thread_id();
  const std::int64_t n = word / words;
  if (n >= p.rows * p.length) return;
  reinterpret_cast<Word*>(p.items.item(n / p.length, n % p.length))[word % words] =
      reinterpret_cast<const Word*>(p.pointers[n])[word % words];
}

/// Keys too large for registers stay where they are while pointers to them are sorted, and then move once.
template <class T, class Sort>
void sort_through_pointers(const sort_problem& problem, gpu_job& job, const Sort& sort) {
  using word = typename opaque<T>::word;
  const auto launch_over = [&](auto kernel, std::int64_t threads, const erased_rows& items,
                               const erased_rows& pointers) {
    launch(job, kernel, row_grid(ceil_div(threads, pointer_threads), 1), {pointer_threads, 0},
           pointer_parameters{items, pointers.as<const std::byte*>(), problem.rows, problem.length});
  };
  const std::int64_t count = problem.rows * problem.length;

  erased_rows keys = problem.keys;
  if (problem.keys_in_place) {
    keys = take_rows(job, problem.rows, problem.length, sizeof(T));
    copy_rows(problem.keys, keys, problem.rows, problem.length, job);
  }
  sort_problem by_pointer = problem;
  by_pointer.keys = by_pointer.sorted_keys = take_rows(job, problem.rows, problem.length, sizeof(const T*));
  by_pointer.keys_in_place = true;
  launch_over(point_at_items_kernel<word>, count, keys, by_pointer.keys);
  sort(by_pointer);
  if (problem.sorted_keys.present()) {
    launch_over(copy_pointees_kernel<word>, count * static_cast<std::int64_t>(sizeof(T) / sizeof(word)),
                problem.sorted_keys, by_pointer.keys);
  }
}

/// Calls `sort(a key of the type to sort, problem, comparator)`.
template <class T, class Less, class Sort>
void with_register_keys(const sort_problem& problem, const Less& less, bool descending, gpu_job& job,
                        const Sort& sort) {
  const auto sort_by = [&](const auto& directed) {
    if constexpr (sizeof(T) <= max_direct_key_bytes) {
      sort(opaque<T>{}, problem, directed);
    } else {
      sort_through_pointers<T>(problem, job, [&](const sort_problem& pointers) {
        sort(static_cast<const T*>(nullptr), pointers, directed);
      });
    }
  };
  descending ? sort_by(directed_less<T, Less, true>{less}) : sort_by(directed_less<T, Less, false>{less});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
