#pragma once

#include <cstddef>
#include <optional>

#include "axiswise/context.hpp"

namespace axiswise::detail {

/// A call's GPU scratch: the context's workspace, else memory from its allocator, else from the library's pool.
/// What was allocated is freed in stream order, so this need only live until the work is queued.
class scratch {
 public:
  /// Allocates nothing for 0 bytes.
  scratch(std::size_t bytes, const context& ctx);
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch();

  [[nodiscard]] void* data() const { return data_; }

 private:
  scratch(std::size_t bytes, CUstream_st* stream) : bytes_(bytes), stream_(stream) {}

  void* data_ = nullptr;
  std::size_t bytes_;
  CUstream_st* stream_;
  // Who takes the memory back: at most one of these.
  allocator* allocator_ = nullptr;
  std::optional<int> pool_device_;
};

inline bool is_given(const workspace& space) { return space.data != nullptr || space.bytes != 0; }

}  // namespace axiswise::detail
