// Views of tensors: typed (`view`) and type-erased (`input`, `output`). One that was cut from a `tensor` keeps that
// memory alive.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "axiswise/context.hpp"
#include "axiswise/dims.hpp"
#include "axiswise/dtype.hpp"

namespace axiswise {

template <class T>
class view;
template <class T>
class tensor;

namespace detail {

/// The part of a view that does not depend on its type. Construction checks that the extents are not negative, that
/// there is a stride for each, and that sizes and offsets fit 64 bits.
class geometry {
 public:
  struct shifted;

  AXISWISE_API geometry();  ///< shape [0]
  AXISWISE_API explicit geometry(const dims& shape);
  AXISWISE_API geometry(const dims& shape, const dims& strides);

  [[nodiscard]] const dims& shape() const noexcept { return shape_; }
  [[nodiscard]] const dims& strides() const noexcept { return strides_; }
  [[nodiscard]] std::int64_t size() const noexcept { return size_; }

  [[nodiscard]] AXISWISE_API shifted select(std::int64_t axis, std::int64_t i) const;
  [[nodiscard]] AXISWISE_API shifted slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const;
  [[nodiscard]] AXISWISE_API geometry transpose(std::int64_t a, std::int64_t b) const;
  [[nodiscard]] AXISWISE_API geometry reshape(const dims& shape) const;
  [[nodiscard]] AXISWISE_API geometry broadcast(const dims& shape) const;

 private:
  dims shape_;
  dims strides_;
  std::int64_t size_ = 0;
};

/// A geometry whose first item lies `offset` items from that of the one it was cut from.
struct geometry::shifted {
  geometry part;
  std::int64_t offset;
};

/// What the erased views remember of an item's type.
struct item_type {
  std::optional<dtype> builtin;
  std::size_t bytes = 0;
  std::size_t alignment = 1;

  template <class T>
  static constexpr item_type of() {
    return {dtype_of<T>(), sizeof(T), alignof(T)};
  }
};

/// The memory of a `tensor`, which its views share.
class storage {
 public:
  explicit storage(void* data) : data_(data) {}
  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;
  virtual ~storage() = default;

  [[nodiscard]] void* data() const noexcept { return data_; }

  /// The caller has the address, and so may have queued work on it that the library has not seen.
  void expose() noexcept {
    if (!is_exposed()) exposed_.store(true, std::memory_order_relaxed);
  }
  [[nodiscard]] bool is_exposed() const noexcept { return exposed_.load(std::memory_order_relaxed); }

 private:
  void* data_;
  std::atomic<bool> exposed_{false};
};

/// The library's own way into a view, which does not expose its storage.
struct view_access;

}  // namespace detail

/// A type-erased, read-only view. Default-constructed, it means absent.
class input {
 public:
  input() = default;
  AXISWISE_API input(const void* data, dtype type, const dims& shape, axiswise::location where);
  AXISWISE_API input(const void* data, dtype type, const dims& shape, const dims& strides, axiswise::location where);

  template <class T>
  input(const view<T>& x)
      : data_(x.data_),
        item_(detail::item_type::of<T>()),
        geometry_(x.geometry_),
        location_(x.location()),
        owner_(x.owner_) {}

  template <class T>
  input(const tensor<T>& x) : input(x.items_) {}

  /// False when absent.
  explicit operator bool() const noexcept { return item_.bytes != 0; }

  [[nodiscard]] const void* data() const noexcept {
    if (owner_) owner_->expose();
    return data_;
  }
  /// Throws when absent, or made from a type that has no dtype.
  [[nodiscard]] AXISWISE_API dtype type() const;
  [[nodiscard]] const detail::item_type& item() const noexcept { return item_; }
  [[nodiscard]] const dims& shape() const noexcept { return geometry_.shape(); }
  [[nodiscard]] const dims& strides() const noexcept { return geometry_.strides(); }
  [[nodiscard]] int rank() const noexcept { return static_cast<int>(shape().size()); }
  [[nodiscard]] std::int64_t size() const noexcept { return geometry_.size(); }
  [[nodiscard]] axiswise::location location() const noexcept { return location_; }

 private:
  friend struct detail::view_access;

  const void* data_ = nullptr;
  detail::item_type item_;
  detail::geometry geometry_;
  axiswise::location location_ = axiswise::location::host;
  std::shared_ptr<detail::storage> owner_;
};

/// A type-erased, writable view. Default-constructed, it means absent.
class output : public input {
 public:
  output() = default;
  output(void* data, dtype type, const dims& shape, axiswise::location where) : input(data, type, shape, where) {}
  output(void* data, dtype type, const dims& shape, const dims& strides, axiswise::location where)
      : input(data, type, shape, strides, where) {}

  template <class T, std::enable_if_t<!std::is_const_v<T>, int> = 0>
  output(const view<T>& x) : input(x) {}

  template <class T>
  output(tensor<T>& x) : input(x) {}

  // Every constructor took writable memory.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  [[nodiscard]] void* data() const noexcept { return const_cast<void*>(input::data()); }
};

namespace detail {

struct view_access {
  static const void* address(const input& x) noexcept { return x.data_; }
  /// Null for the caller's own memory.
  static const std::shared_ptr<storage>& owner(const input& x) noexcept { return x.owner_; }
};

/// Copies x's items to host memory in row-major order, after the work queued on the context's stream. With
/// `follows_owner`, a view of a tensor waits for that tensor's streams instead.
AXISWISE_API void read_items(const input& x, void* destination, const context& ctx, bool follows_owner);

/// Throws, in the name of `call`, unless a tensor on the GPU with this number is on the thread's current one.
AXISWISE_API void check_current_gpu(const char* call, int ordinal);

}  // namespace detail

/// Items of T in the caller's memory or a tensor's. Strides count items.
template <class T>
class view {
  static_assert(std::is_trivially_copyable_v<T>, "axiswise moves items as bytes: T must be trivially copyable");

 public:
  using value_type = std::remove_cv_t<T>;

  view() = default;
  view(T* data, const detail::geometry& geometry, axiswise::location where, std::shared_ptr<detail::storage> owner = {})
      : data_(data), geometry_(geometry), location_(where), owner_(std::move(owner)) {}

  template <class U, std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>, int> = 0>
  view(const view<U>& other) : view(other.data_, other.geometry_, other.location_, other.owner_) {}

  [[nodiscard]] T* data() const noexcept {
    if (owner_) owner_->expose();
    return data_;
  }
  [[nodiscard]] const dims& shape() const noexcept { return geometry_.shape(); }
  [[nodiscard]] const dims& strides() const noexcept { return geometry_.strides(); }
  [[nodiscard]] int rank() const noexcept { return static_cast<int>(shape().size()); }
  [[nodiscard]] std::int64_t size() const noexcept { return geometry_.size(); }
  [[nodiscard]] axiswise::location location() const noexcept { return location_; }

  /// Position i of `axis`, which is dropped. Negative axes and positions count from the end.
  [[nodiscard]] view select(std::int64_t axis, std::int64_t i) const { return cut(geometry_.select(axis, i)); }
  /// Positions [begin, end) of `axis`. Negative ones count from the end.
  [[nodiscard]] view slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const {
    return cut(geometry_.slice(axis, begin, end));
  }
  [[nodiscard]] view transpose(std::int64_t a, std::int64_t b) const { return cut({geometry_.transpose(a, b), 0}); }
  /// The same items in another shape; one extent may be -1. Throws where that would need a copy.
  [[nodiscard]] view reshape(const dims& shape) const { return cut({geometry_.reshape(shape), 0}); }
  /// Repeats along new leading axes and axes of extent 1, as NumPy does.
  [[nodiscard]] view broadcast(const dims& shape) const { return cut({geometry_.broadcast(shape), 0}); }

  /// The items in row-major order. On a GPU it waits for the stream that last wrote the tensor, or for the default
  /// stream if the memory is the caller's, and throws that stream's bad data.
  template <bool PerThreadDefaultStream = context{}.per_thread_default_stream>  // one instance for each kind of file
  [[nodiscard]] std::vector<value_type> to_vector() const {
    context defaults{};
    defaults.per_thread_default_stream = PerThreadDefaultStream;
    return read(defaults, /*follows_owner=*/true);
  }
  /// The same, as a call on the context's stream.
  [[nodiscard]] std::vector<value_type> to_vector(const context& ctx) const {
    return read(ctx, /*follows_owner=*/false);
  }

 private:
  template <class U>
  friend class view;
  friend class input;

  [[nodiscard]] std::vector<value_type> read(const context& ctx, bool follows_owner) const {
    const auto count = static_cast<std::size_t>(size());
    if constexpr (std::is_default_constructible_v<value_type> && !std::is_same_v<value_type, bool>) {
      std::vector<value_type> items(count);
      detail::read_items(*this, items.data(), ctx, follows_owner);
      return items;
    } else {
      const auto release = [count](value_type* items) { std::allocator<value_type>().deallocate(items, count); };
      const std::unique_ptr<value_type, decltype(release)> items(std::allocator<value_type>().allocate(count), release);
      detail::read_items(*this, items.get(), ctx, follows_owner);
      return std::vector<value_type>(items.get(), items.get() + count);
    }
  }

  // Null stays null, so that `explain` can take views cut from one with no memory yet.
  [[nodiscard]] view cut(const detail::geometry::shifted& to) const {
    return view(data_ == nullptr ? nullptr : data_ + to.offset, to.part, location_, owner_);
  }

  T* data_ = nullptr;
  detail::geometry geometry_;
  axiswise::location location_ = axiswise::location::host;
  std::shared_ptr<detail::storage> owner_;
};

/// Views of the caller's memory. Left out, strides are row-major.
template <class T>
view<T> host_view(T* data, const dims& shape) {
  return {data, detail::geometry(shape), location::host};
}

template <class T>
view<T> host_view(T* data, const dims& shape, const dims& strides) {
  return {data, detail::geometry(shape, strides), location::host};
}

template <class T>
view<T> device_view(T* data, const dims& shape) {
  return {data, detail::geometry(shape), location::cuda};
}

template <class T>
view<T> device_view(T* data, const dims& shape, const dims& strides) {
  return {data, detail::geometry(shape, strides), location::cuda};
}

}  // namespace axiswise
