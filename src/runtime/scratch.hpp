#pragma once

#include <cstddef>
#include <optional>

#include "axiswise/context.hpp"
#include "runtime/allocator_memory.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail {

/// A call's GPU scratch: the context's workspace, else memory from its allocator, else from the library's pool.
/// What was allocated is freed in stream order, so this need only live until the work is queued.
class scratch {
 public:
  /// Allocates nothing for 0 bytes.
  scratch(std::size_t bytes, const context& ctx);

  [[nodiscard]] void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  std::optional<runtime::allocator_memory> from_allocator_;
  std::optional<runtime::pool_memory> from_pool_;
};

inline bool is_given(const workspace& space) { return space.data != nullptr || space.bytes != 0; }

}  // namespace axiswise::detail
