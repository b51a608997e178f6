// Views of thrust::device_vector. They have rank 1; `reshape` gives them another.
#pragma once

#include <thrust/device_vector.h>

#include "axiswise/view.hpp"

static_assert(THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA,
              "this Thrust keeps a device_vector in host memory: pass its raw pointer to axiswise::host_view");

namespace axiswise {

/// Valid for as long as the vector's `data()` is. Thrust fills, copies and frees on the default stream.
template <class T, class Allocator>
view<T> device_view(THRUST_NS_QUALIFIER::device_vector<T, Allocator>& items) {
  return axiswise::device_view(THRUST_NS_QUALIFIER::raw_pointer_cast(items.data()), {items.size()});
}

template <class T, class Allocator>
view<const T> device_view(const THRUST_NS_QUALIFIER::device_vector<T, Allocator>& items) {
  return axiswise::device_view(THRUST_NS_QUALIFIER::raw_pointer_cast(items.data()), {items.size()});
}

template <class T, class Allocator>
void device_view(const THRUST_NS_QUALIFIER::device_vector<T, Allocator>&&) = delete;  // the view would dangle

}  // namespace axiswise
