#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>
#include <vector>

namespace axiswise::test {

inline constexpr DLDataType dl_i32{kDLInt, 32, 1};

/// A DLTensor and the arrays that it points to.
struct dl_tensor {
  void* data = nullptr;
  DLDevice device{kDLCPU, 0};
  DLDataType type = dl_i32;
  std::vector<std::int64_t> shape = {};
  std::vector<std::int64_t> strides = {};  ///< empty gives null
  std::uint64_t byte_offset = 0;

  DLTensor get() {
    return {data,       device,       static_cast<int>(shape.size()),
            type,       shape.data(), strides.empty() ? nullptr : strides.data(),
            byte_offset};
  }
};

}  // namespace axiswise::test
