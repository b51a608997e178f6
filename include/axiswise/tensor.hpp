#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "axiswise/context.hpp"
#include "axiswise/view.hpp"

namespace axiswise {
namespace detail {

/// Host memory, or GPU memory from the library's pool that is allocated and freed in stream order.
class buffer {
 public:
  buffer() = default;
  buffer(std::int64_t items, const item_type& item, location where, CUstream_st* stream);
  buffer(buffer&& other) noexcept;
  buffer& operator=(buffer&& other) noexcept;
  ~buffer();

  [[nodiscard]] void* data() const noexcept { return data_; }
  [[nodiscard]] CUstream_st* stream() const noexcept { return stream_; }

  /// Fills the buffer from pageable host memory, which the caller may reuse on return.
  void write(const void* source);

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t alignment_ = 1;
  location location_ = location::host;
  int device_ = 0;
  CUstream_st* stream_ = nullptr;
};

/// Throws unless `shape` holds exactly `count` items.
void check_item_count(std::size_t count, const dims& shape);

/// Throws inside `explain`, where a returning form would hand back a tensor that nothing wrote.
void check_not_explaining(const char* call);

}  // namespace detail

/// An owning, contiguous, move-only tensor; empty by default. It is allocated, read and freed in order on its
/// context's stream, which must outlive it.
template <class T>
class tensor {
 public:
  using value_type = T;

  tensor() = default;

  /// Uninitialised.
  explicit tensor(const dims& shape, axiswise::location where = default_location(), const context& ctx = {})
      : memory_(detail::geometry(shape).size(), detail::item_type::of<T>(), where, ctx.stream),
        items_(static_cast<T*>(memory_.data()), detail::geometry(shape), where) {}

  tensor(tensor&& other) noexcept : memory_(std::move(other.memory_)), items_(std::exchange(other.items_, {})) {}

  tensor& operator=(tensor&& other) noexcept {
    memory_ = std::move(other.memory_);
    items_ = std::exchange(other.items_, {});
    return *this;
  }

  ~tensor() = default;

  [[nodiscard]] static tensor from(const std::vector<T>& items, const dims& shape,
                                   axiswise::location where = default_location(), const context& ctx = {}) {
    detail::check_item_count(items.size(), shape);
    tensor result(shape, where, ctx);
    if constexpr (std::is_same_v<T, bool>) {
      result.memory_.write(std::vector<unsigned char>(items.begin(), items.end()).data());
    } else {
      result.memory_.write(items.data());
    }
    return result;
  }

  /// Waits for the tensor's stream first.
  [[nodiscard]] std::vector<T> to_vector() const { return items_.to_vector(context{memory_.stream()}); }
  /// For a tensor last written on another stream: waits for that one instead.
  [[nodiscard]] std::vector<T> to_vector(const context& ctx) const { return items_.to_vector(ctx); }

  [[nodiscard]] T* data() noexcept { return items_.data(); }
  [[nodiscard]] const T* data() const noexcept { return items_.data(); }
  [[nodiscard]] const dims& shape() const noexcept { return items_.shape(); }
  [[nodiscard]] const dims& strides() const noexcept { return items_.strides(); }
  [[nodiscard]] int rank() const noexcept { return items_.rank(); }
  [[nodiscard]] std::int64_t size() const noexcept { return items_.size(); }
  [[nodiscard]] axiswise::location location() const noexcept { return items_.location(); }

  // A view of a temporary would dangle, so these take lvalues only.
  [[nodiscard]] axiswise::view<T> view() & { return items_; }
  [[nodiscard]] axiswise::view<const T> view() const& { return items_; }
  void view() const&& = delete;

  [[nodiscard]] auto select(std::int64_t axis, std::int64_t i) & { return view().select(axis, i); }
  [[nodiscard]] auto select(std::int64_t axis, std::int64_t i) const& { return view().select(axis, i); }
  void select(std::int64_t, std::int64_t) const&& = delete;

  [[nodiscard]] auto slice(std::int64_t axis, std::int64_t begin, std::int64_t end) & {
    return view().slice(axis, begin, end);
  }
  [[nodiscard]] auto slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const& {
    return view().slice(axis, begin, end);
  }
  void slice(std::int64_t, std::int64_t, std::int64_t) const&& = delete;

  [[nodiscard]] auto transpose(std::int64_t a, std::int64_t b) & { return view().transpose(a, b); }
  [[nodiscard]] auto transpose(std::int64_t a, std::int64_t b) const& { return view().transpose(a, b); }
  void transpose(std::int64_t, std::int64_t) const&& = delete;

  [[nodiscard]] auto reshape(const dims& shape) & { return view().reshape(shape); }
  [[nodiscard]] auto reshape(const dims& shape) const& { return view().reshape(shape); }
  void reshape(const dims&) const&& = delete;

  [[nodiscard]] auto broadcast(const dims& shape) & { return view().broadcast(shape); }
  [[nodiscard]] auto broadcast(const dims& shape) const& { return view().broadcast(shape); }
  void broadcast(const dims&) const&& = delete;

 private:
  detail::buffer memory_;
  axiswise::view<T> items_;
};

namespace detail {

template <class X>
struct typed_tensor {};
template <class T>
struct typed_tensor<view<T>> {
  using item = std::remove_cv_t<T>;
};
template <class T>
struct typed_tensor<tensor<T>> {
  using item = T;
};

/// The item type of a view or tensor. Other types drop out of overload resolution.
template <class X>
using item_of = typename typed_tensor<X>::item;

/// The result of a returning form: shaped like x, and beside it.
template <class T>
tensor<T> result_like(const char* call, const input& x, const context& ctx) {
  check_not_explaining(call);
  return tensor<T>(x.shape(), x.location(), ctx);
}

}  // namespace detail
}  // namespace axiswise
