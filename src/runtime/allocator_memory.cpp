#include "runtime/allocator_memory.hpp"

#include <exception>

#include "runtime/errors.hpp"

namespace axiswise::detail::runtime {

allocator_memory::allocator_memory(allocator& source, std::size_t bytes, CUstream_st* stream)
    : data_(nullptr, {&source, bytes, stream}) {
  try {
    data_.reset(source.allocate(bytes, stream));
  } catch (const error&) {
    throw;
  } catch (const std::exception& cause) {
    fail(errc::out_of_memory, "the allocator could not give ", bytes, " bytes: ", cause.what());
  }
  if (!data_) fail(errc::out_of_memory, "the allocator returned null for ", bytes, " bytes");
  check_reachable("the allocator's memory", data(), bytes, stream);
}

}  // namespace axiswise::detail::runtime
