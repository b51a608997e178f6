#include "runtime/scratch.hpp"

#include "runtime/errors.hpp"

namespace axiswise::detail {

scratch::scratch(std::size_t bytes, const context& ctx) {
  if (bytes == 0) return;
  if (is_given(ctx.workspace)) {
    if (ctx.workspace.bytes < bytes) {
      reject("the workspace has ", ctx.workspace.bytes, " bytes, but the call needs ", bytes);
    }
    data_ = ctx.workspace.data;
  } else if (ctx.allocator != nullptr) {
    data_ = from_allocator_.emplace(*ctx.allocator, bytes, stream_of(ctx)).data();
  } else {
    data_ = from_pool_.emplace(bytes, stream_of(ctx)).data();
  }
}

}  // namespace axiswise::detail
