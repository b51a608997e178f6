// The memory of a `tensor`.
#include <algorithm>
#include <cstring>
#include <new>

#include "axiswise/tensor.hpp"
#include "runtime/runtime.hpp"
#include "tensor/checks.hpp"
#include "tensor/overlap.hpp"

namespace axiswise::detail {
namespace {

class host_storage : public storage {
 public:
  host_storage(std::size_t bytes, std::align_val_t alignment)
      : storage(bytes == 0 ? nullptr : ::operator new(bytes, alignment, std::nothrow)), alignment_(alignment) {
    if (bytes != 0 && data() == nullptr) fail(errc::out_of_memory, "could not allocate ", bytes, " bytes on the host");
  }
  ~host_storage() override { ::operator delete(data(), alignment_); }

 private:
  std::align_val_t alignment_;
};

}  // namespace

std::shared_ptr<storage> allocate_storage(std::int64_t items, const item_type& item, location where,
                                          const context& ctx) {
  return as_call("tensor", [&]() -> std::shared_ptr<storage> {
    check_enum("location", where, location::cuda);
    if (items > max_span_bytes / static_cast<std::int64_t>(item.bytes)) {
      fail(errc::out_of_memory, items, " items of ", item.bytes, " bytes exceed any address space");
    }
    const std::size_t bytes = static_cast<std::size_t>(items) * item.bytes;
    if (where == location::cuda) return runtime::allocate_tensor(bytes, item.alignment, stream_of(ctx), ctx.allocator);
    return std::make_shared<host_storage>(bytes, std::align_val_t{std::max(item.alignment, alignof(std::max_align_t))});
  });
}

void write_items(const input& x, const void* source, const context& ctx) {
  const std::size_t bytes = static_cast<std::size_t>(x.size()) * x.item().bytes;
  if (bytes == 0) return;
  void* const data = view_access::owner(x)->data();
  if (x.location() == location::cuda) {
    as_call("tensor::from", [&] { runtime::copy_and_wait(data, source, bytes, stream_of(ctx)); });
  } else {
    std::memcpy(data, source, bytes);
  }
}

}  // namespace axiswise::detail
