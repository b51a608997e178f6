// Tensors in test memory, which notices every byte that a call changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "axiswise/tensor.hpp"
#include "support/items.hpp"
#include "support/layout.hpp"
#include "support/raw_tensor.hpp"

namespace axiswise::test {

/// One allocation, with host images of it from before and after a call.
class test_memory {
 public:
  static constexpr std::byte guard{0xcd};

  test_memory(location where, CUstream_st* stream) : where_(where), stream_(stream) {}

  /// Adds guard bytes, from a multiple of 256, and returns their offset. All of these come before `data`.
  std::size_t grow(std::size_t bytes);

  [[nodiscard]] location where() const { return where_; }
  [[nodiscard]] std::byte* data();
  [[nodiscard]] std::byte* before() { return before_.data(); }
  [[nodiscard]] std::byte* after() { return after_.data(); }

  void upload();
  void download();

 private:
  void copy(void* to, const void* from);

  location where_;
  CUstream_st* stream_;
  std::vector<std::byte> before_;
  std::vector<std::byte> after_;
  tensor<std::uint8_t> allocation_;
};

struct tensor_description {
  std::string name;
  std::size_t item_bytes = 1;
  extents size;
  layout placement = {};
  /// An input has no guard bytes, so that where it has its allocation to itself, sanitizers see reads past its end.
  bool guarded = true;
};

class placed_tensor {
 public:
  placed_tensor(test_memory& memory, const tensor_description& description);

  [[nodiscard]] raw_tensor raw() const;

  /// Sets the items of the next upload. With zero strides later ones replace earlier ones, so it returns what stayed.
  item_rows store(item_rows items);

  /// The items of the last download, which `check_untouched` then overlooks.
  item_rows take_result();

  /// Throws unless the items, the gaps between them and the guard bytes came down as they went up.
  void check_untouched() const;

 private:
  template <class Visit>
  void for_each_run(const Visit& visit) const;

  [[nodiscard]] item_rows gather(const std::byte* image) const;

  test_memory* memory_;
  tensor_description description_;
  dims strides_;
  std::size_t begin_ = 0;  // of the guard bytes, in the memory
  std::size_t first_item_ = 0;
  std::size_t end_ = 0;
};

/// For a tensor that the call may not have.
inline raw_tensor raw_of(const placed_tensor* tensor) { return tensor != nullptr ? tensor->raw() : raw_tensor{}; }

}  // namespace axiswise::test
