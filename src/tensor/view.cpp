// Erased views, and reading any view into host memory.
#include "axiswise/view.hpp"

#include <cstring>

#include "runtime/runtime.hpp"
#include "tensor/bad_data.hpp"
#include "tensor/checks.hpp"
#include "tensor/layout.hpp"

namespace axiswise {
namespace detail {
namespace {

item_type item_of_dtype(dtype type) {
  check_enum("view: dtype", type, dtype::f64);
  return {type, size_of(type), size_of(type)};
}

/// Row-major rows along the last axis that has several items, so that a column is one row and not many.
row_numbering reading_order(const dims& shape) {
  std::size_t axis = shape.empty() ? 0 : shape.size() - 1;
  while (axis > 0 && shape[axis] == 1) --axis;
  return {shape, axis};
}

void read_from_host(const input& x, std::byte* to) {
  if (x.size() == 0) return;
  const row_numbering order = reading_order(x.shape());
  const erased_rows from = order.rows_of(x);
  const std::int64_t run = from.layout.step == 1 ? order.length() : 1;
  const std::size_t run_bytes = static_cast<std::size_t>(run) * from.item_bytes;
  for (std::int64_t row = 0; row < order.rows(); ++row) {
    for (std::int64_t position = 0; position < order.length(); position += run, to += run_bytes) {
      std::memcpy(to, from.item(row, position), run_bytes);
    }
  }
}

void read_from_gpu(const input& x, std::byte* to, CUstream_st* stream) {
  if (x.size() == 0) return runtime::wait(stream);
  const row_numbering order = reading_order(x.shape());
  const erased_rows from = order.rows_of(x);
  const std::size_t bytes = static_cast<std::size_t>(x.size()) * from.item_bytes;
  if (from.layout.is_packed(order.length())) return runtime::copy_and_wait(to, from.data, bytes, stream);

  // From the pool: a context's workspace is sized for its operations.
  const runtime::pool_memory memory(bytes, stream);
  const erased_rows packed{static_cast<std::byte*>(memory.data()), from.item_bytes, row_layout::packed(order.length())};
  gpu_job job({"to_vector", backend::native, current_gpu_description()}, stream, nullptr);
  runtime::copy(from, packed, order.rows(), order.length(), job);
  runtime::copy_and_wait(to, packed.data, bytes, stream);
}

}  // namespace

void read_items(const input& x, void* destination, const context& ctx, bool follows_owner) {
  as_call("to_vector", [&] {
    const operand source{"the view", x};
    check_enum("location", x.location(), location::cuda);
    check_addresses(source, /*may_be_null=*/false);
    CUstream_st* const stream = stream_of(ctx);
    if (x.size() != 0) check_reachable(source, stream);
    auto* const to = static_cast<std::byte*>(destination);
    if (x.location() == location::host) return read_from_host(x, to);

    const std::shared_ptr<storage>& owner = view_access::owner(x);
    if (owner && follows_owner) {
      read_from_gpu(x, to, runtime::wait_for_writes(*owner));
      return throw_if_reported(runtime::take_reported_fault(*owner));
    }
    runtime::check_can_wait(stream);
    runtime::ordered_use use(stream);
    if (owner) use.add(owner, /*writes=*/false);
    read_from_gpu(x, to, stream);
    throw_if_reported(runtime::take_reported_fault(stream));
  });
}

void check_current_gpu(const char* call, int ordinal) {
  naming_errors(call, [&] {
    const int current = runtime::current_device();
    if (ordinal != current) reject("the tensor is on GPU ", ordinal, ", but this thread's current GPU is ", current);
  });
}

}  // namespace detail

input::input(const void* data, dtype type, const dims& shape, axiswise::location where)
    : data_(data), item_(detail::item_of_dtype(type)), geometry_(shape), location_(where) {}

input::input(const void* data, dtype type, const dims& shape, const dims& strides, axiswise::location where)
    : data_(data), item_(detail::item_of_dtype(type)), geometry_(shape, strides), location_(where) {}

dtype input::type() const {
  if (!*this) detail::reject("type: the tensor is absent");
  if (!item_.builtin) detail::reject("type: ", item_, " has no dtype");
  return *item_.builtin;
}

}  // namespace axiswise
