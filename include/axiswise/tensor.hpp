#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "axiswise/context.hpp"
#include "axiswise/view.hpp"

namespace axiswise {
namespace detail {

/// Uninitialised memory for a tensor.
AXISWISE_API std::shared_ptr<storage> allocate_storage(std::int64_t items, const item_type& item, location where,
                                                       const context& ctx);

/// Fills a new tensor from pageable host memory, which the caller may reuse on return.
AXISWISE_API void write_items(const input& x, const void* source, const context& ctx);

/// Throws unless `shape` holds exactly `count` items.
AXISWISE_API void check_item_count(std::size_t count, const dims& shape);

/// The shape without the axis. Throws, in the name of `call`, if it has no such axis.
AXISWISE_API dims shape_of_rows(const char* call, const dims& shape, std::int64_t axis);

/// Throws inside `explain`, where a returning form would hand back a tensor that nothing wrote.
AXISWISE_API void check_not_explaining(const char* call);

}  // namespace detail

/// An owning, contiguous, move-only tensor; empty by default. Its memory lasts as long as any view of it. On a GPU, the
/// library's calls on it, `to_vector` and the free each follow its earlier uses, whatever their streams.
template <class T>
class tensor {
 public:
  using value_type = T;

  tensor() = default;

  /// Uninitialised.
  explicit tensor(const dims& shape, axiswise::location where = default_location(), const context& ctx = {}) {
    const detail::geometry packed(shape);
    auto memory = detail::allocate_storage(packed.size(), detail::item_type::of<T>(), where, ctx);
    T* const data = static_cast<T*>(memory->data());
    items_ = {data, packed, where, std::move(memory)};
  }

  /// Makes `tensor<T>({})` a tensor of rank 0. The braces could otherwise mean a tensor to move from.
  explicit tensor(std::initializer_list<dims::integer> shape, axiswise::location where = default_location(),
                  const context& ctx = {})
      : tensor(dims(shape), where, ctx) {}

  tensor(tensor&& other) noexcept : items_(std::exchange(other.items_, {})) {}

  tensor& operator=(tensor&& other) noexcept {
    items_ = std::exchange(other.items_, {});
    return *this;
  }

  ~tensor() = default;

  [[nodiscard]] static tensor from(const std::vector<T>& items, const dims& shape,
                                   axiswise::location where = default_location(), const context& ctx = {}) {
    detail::check_item_count(items.size(), shape);
    tensor result(shape, where, ctx);
    if constexpr (std::is_same_v<T, bool>) {
      detail::write_items(result, std::vector<unsigned char>(items.begin(), items.end()).data(), ctx);
    } else {
      detail::write_items(result, items.data(), ctx);
    }
    return result;
  }

  // The rest is as for a view.

  [[nodiscard]] std::vector<T> to_vector() const { return items_.to_vector(); }
  [[nodiscard]] std::vector<T> to_vector(const context& ctx) const { return items_.to_vector(ctx); }

  [[nodiscard]] T* data() noexcept { return items_.data(); }
  [[nodiscard]] const T* data() const noexcept { return items_.data(); }
  [[nodiscard]] const dims& shape() const noexcept { return items_.shape(); }
  [[nodiscard]] const dims& strides() const noexcept { return items_.strides(); }
  [[nodiscard]] int rank() const noexcept { return items_.rank(); }
  [[nodiscard]] std::int64_t size() const noexcept { return items_.size(); }
  [[nodiscard]] axiswise::location location() const noexcept { return items_.location(); }

  [[nodiscard]] axiswise::view<T> view() { return items_; }
  [[nodiscard]] axiswise::view<const T> view() const { return items_; }

  [[nodiscard]] auto select(std::int64_t axis, std::int64_t i) { return view().select(axis, i); }
  [[nodiscard]] auto select(std::int64_t axis, std::int64_t i) const { return view().select(axis, i); }

  [[nodiscard]] auto slice(std::int64_t axis, std::int64_t begin, std::int64_t end) {
    return view().slice(axis, begin, end);
  }
  [[nodiscard]] auto slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const {
    return view().slice(axis, begin, end);
  }

  [[nodiscard]] auto transpose(std::int64_t a, std::int64_t b) { return view().transpose(a, b); }
  [[nodiscard]] auto transpose(std::int64_t a, std::int64_t b) const { return view().transpose(a, b); }

  [[nodiscard]] auto reshape(const dims& shape) { return view().reshape(shape); }
  [[nodiscard]] auto reshape(const dims& shape) const { return view().reshape(shape); }

  [[nodiscard]] auto broadcast(const dims& shape) { return view().broadcast(shape); }
  [[nodiscard]] auto broadcast(const dims& shape) const { return view().broadcast(shape); }

 private:
  friend class input;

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

/// The result of a returning form, in x's place.
template <class T>
tensor<T> result_beside(const char* call, const input& x, const dims& shape, const context& ctx) {
  check_not_explaining(call);
  return tensor<T>(shape, x.location(), ctx);
}

template <class T>
tensor<T> result_like(const char* call, const input& x, const context& ctx) {
  return result_beside<T>(call, x, x.shape(), ctx);
}

template <class T>
tensor<T> result_per_row(const char* call, const input& x, std::int64_t axis, const context& ctx) {
  return result_beside<T>(call, x, shape_of_rows(call, x.shape(), axis), ctx);
}

}  // namespace detail
}  // namespace axiswise
