// One rank's part in a call that all ranks make.
#pragma once

#include <cstddef>
#include <functional>

#include "distributed/header.hpp"
#include "distributed/rank_group.hpp"

namespace axiswise::detail::sharded {

/// The ranks *meet* at a call's first collective, where the others wait for this one. So all that can fail on one rank
/// alone comes before it, and a rank that has failed by then still attends, to say so. On the host every meeting is a
/// gather of envelopes, and a call that clears `has_met` has another.
struct joint_call {
  rank_group& group;
  call_kind kind;
  const context& ctx;
  bool has_met = false;

  /// Runs `body` as a compound call.
  void run(const std::function<void()>& body);

  [[nodiscard]] CUstream_st* stream() const { return stream_of(ctx); }

  /// For the public calls that are its steps.
  [[nodiscard]] context context_with(const workspace& space) const {
    context steps = ctx;
    steps.workspace = space;
    steps.status = nullptr;
    return steps;
  }
};

/// Cuts scratch into arrays. While a call is planned it has no memory, and the arrays are null, as `explain` allows.
class scratch_layout {
 public:
  scratch_layout(std::byte* memory, location where) : memory_(memory), where_(where) {}

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  template <class T = std::byte>
  T* take(std::size_t count) {
    constexpr std::size_t alignment = gpu_job::scratch_alignment;
    const std::size_t begin = bytes_;
    bytes_ += (count * sizeof(T) + alignment - 1) / alignment * alignment;
    return reinterpret_cast<T*>(after(memory_, begin));
  }

  output take_tensor(dtype type, const dims& shape, const dims& strides) {
    const auto items = static_cast<std::size_t>(geometry(shape).size());
    return {take(items * size_of(type)), type, shape, strides, where_};
  }

  output take_tensor(dtype type, const dims& shape) { return take_tensor(type, shape, geometry(shape).strides()); }

  /// Null stays null.
  static std::byte* after(std::byte* data, std::size_t bytes) { return data == nullptr ? nullptr : data + bytes; }

 private:
  std::byte* memory_;
  location where_;
  std::size_t bytes_ = 0;
};

/// A shape, and the axis that the ranks share out.
struct sharded_shape {
  dims shape;
  std::size_t axis;

  /// The axis has been checked.
  sharded_shape(const dims& of_share, std::int64_t any_axis)
      : shape(of_share), axis(any_axis < 0 ? any_axis + of_share.size() : any_axis) {}

  [[nodiscard]] std::int64_t length() const { return shape[axis]; }
  [[nodiscard]] std::int64_t rows() const { return geometry(with_length(1)).size(); }

  [[nodiscard]] dims with_length(std::int64_t length) const {
    dims changed = shape;
    changed[axis] = length;
    return changed;
  }

  /// For contiguous rows that lie `pitch` apart, in row-major order.
  [[nodiscard]] dims strides_of_rows(std::int64_t pitch) const {
    dims strides = geometry(with_length(1)).strides();
    for (std::size_t d = 0; d < shape.size(); ++d) strides[d] = d == axis ? 1 : strides[d] * pitch;
    return strides;
  }
};

}  // namespace axiswise::detail::sharded
