#pragma once

#include "axiswise/view.hpp"

namespace axiswise::test {

/// A tensor that has yet to be given a type.
struct raw_tensor {
  void* data = nullptr;
  dims shape;
  dims strides;
  location where = location::host;

  [[nodiscard]] output as(dtype type) const { return {data, type, shape, strides, where}; }

  template <class T>
  [[nodiscard]] view<T> as() const {
    auto* items = static_cast<T*>(data);
    return where == location::host ? host_view(items, shape, strides) : device_view(items, shape, strides);
  }
};

}  // namespace axiswise::test
