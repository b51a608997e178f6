// Views of std::vector and, from C++20, std::span. They have rank 1; `reshape` gives them another.
#pragma once

#include <cstddef>
#include <vector>
#if __cplusplus >= 202002L
#include <span>
#endif

#include "axiswise/view.hpp"

namespace axiswise {

/// Valid for as long as the vector's `data()` is.
template <class T, class Allocator>
view<T> host_view(std::vector<T, Allocator>& items) {
  return axiswise::host_view(items.data(), {items.size()});
}

template <class T, class Allocator>
view<const T> host_view(const std::vector<T, Allocator>& items) {
  return axiswise::host_view(items.data(), {items.size()});
}

template <class T, class Allocator>
void host_view(const std::vector<T, Allocator>&&) = delete;  // a view of a temporary would dangle

template <class Allocator>
void host_view(std::vector<bool, Allocator>&) = delete;  // std::vector<bool> packs its items into bits
template <class Allocator>
void host_view(const std::vector<bool, Allocator>&) = delete;  // std::vector<bool> packs its items into bits

#if __cplusplus >= 202002L

// A span does not say where its memory is, so the caller does.

template <class T, std::size_t Extent>
view<T> host_view(std::span<T, Extent> items) {
  return axiswise::host_view(items.data(), {items.size()});
}

template <class T, std::size_t Extent>
view<T> device_view(std::span<T, Extent> items) {
  return axiswise::device_view(items.data(), {items.size()});
}

#endif

}  // namespace axiswise
