#include "api/scratch.hpp"

#include <exception>

#include "api/checks.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail {
namespace {

void* allocate_from(allocator& source, std::size_t bytes, CUstream_st* stream) {
  void* data = nullptr;
  try {
    data = source.allocate(bytes, stream);
  } catch (const error&) {
    throw;
  } catch (const std::exception& cause) {
    fail(errc::out_of_memory, "the allocator could not give ", bytes, " bytes: ", cause.what());
  }
  if (data == nullptr) fail(errc::out_of_memory, "the allocator returned null for ", bytes, " bytes");
  return data;
}

}  // namespace

// Delegating makes the object complete, so that the destructor runs if the body throws.
scratch::scratch(std::size_t bytes, const context& ctx) : scratch(bytes, ctx.stream) {
  if (bytes == 0) return;
  if (is_given(ctx.workspace)) {
    if (ctx.workspace.bytes < bytes) {
      reject("the workspace has ", ctx.workspace.bytes, " bytes, but the call needs ", bytes);
    }
    data_ = ctx.workspace.data;
  } else if (ctx.allocator != nullptr) {
    data_ = allocate_from(*ctx.allocator, bytes, stream_);
    allocator_ = ctx.allocator;
    check_reachable("the allocator's memory", data_, bytes, stream_);
  } else {
    const int device = runtime::current_device();
    data_ = runtime::allocate(bytes, stream_);
    pool_device_ = device;
  }
}

scratch::~scratch() {
  if (allocator_ != nullptr) allocator_->deallocate(data_, bytes_, stream_);
  if (pool_device_) runtime::deallocate(data_, *pool_device_, stream_);
}

}  // namespace axiswise::detail
