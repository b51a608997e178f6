// The memory of a `tensor`.
#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "api/checks.hpp"
#include "api/overlap.hpp"
#include "axiswise/tensor.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail {

buffer::buffer(std::int64_t items, const item_type& item, location where, CUstream_st* stream)
    : alignment_(std::max(item.alignment, alignof(std::max_align_t))), location_(where), stream_(stream) {
  as_call("tensor", [&] {
    check_enum("location", where, location::cuda);
    if (items > max_span_bytes / static_cast<std::int64_t>(item.bytes)) {
      fail(errc::out_of_memory, items, " items of ", item.bytes, " bytes exceed any address space");
    }
    if (where == location::cuda) device_ = runtime::current_device();
    bytes_ = static_cast<std::size_t>(items) * item.bytes;
    if (bytes_ == 0) return;
    data_ = where == location::cuda ? runtime::allocate(bytes_, stream)
                                    : ::operator new(bytes_, std::align_val_t{alignment_}, std::nothrow);
    if (data_ == nullptr) fail(errc::out_of_memory, "could not allocate ", bytes_, " bytes on ", where);
  });
}

buffer::buffer(buffer&& other) noexcept { *this = std::move(other); }

buffer& buffer::operator=(buffer&& other) noexcept {
  const auto exchange_all = [](buffer& a, buffer& b) {
    std::swap(a.data_, b.data_);
    std::swap(a.bytes_, b.bytes_);
    std::swap(a.alignment_, b.alignment_);
    std::swap(a.location_, b.location_);
    std::swap(a.device_, b.device_);
    std::swap(a.stream_, b.stream_);
  };
  // Going through a third buffer leaves `other` empty, frees the old memory now, and survives self-assignment.
  buffer passing;
  exchange_all(passing, other);
  exchange_all(passing, *this);
  return *this;
}

buffer::~buffer() {
  if (data_ == nullptr) return;
  if (location_ == location::cuda) {
    runtime::deallocate(data_, device_, stream_);
  } else {
    ::operator delete(data_, std::align_val_t{alignment_});
  }
}

void buffer::write(const void* source) {
  if (bytes_ == 0) return;
  if (location_ == location::cuda) {
    as_call("tensor::from", [&] { runtime::copy_and_wait(data_, source, bytes_, stream_); });
  } else {
    std::memcpy(data_, source, bytes_);
  }
}

}  // namespace axiswise::detail
