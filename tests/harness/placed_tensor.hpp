// Tensors in test memory, which notices every byte that a call changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "axiswise/tensor.hpp"
#include "harness/items.hpp"
#include "harness/layout.hpp"
#include "harness/platform.hpp"
#include "harness/raw_tensor.hpp"

namespace axiswise::test {

/// Hands out pieces of one allocation, and takes none back.
class arena {
 public:
  arena(void* data, std::size_t bytes) : next_(static_cast<std::byte*>(data)), end_(next_ + bytes) {}

  std::byte* take(std::size_t bytes);

 private:
  std::byte* next_;
  std::byte* end_;
};

struct site {
  location where = location::host;
  CUstream_st* stream = nullptr;
  /// Sanitizers see only accesses outside an allocation, but each allocation costs two waits for a real GPU.
  bool allocation_per_tensor = where == location::host || platform::is_emulated();
  /// For tensors that must leave the library's pool untouched.
  arena* own_memory = nullptr;
};

/// One allocation, with host images of it from before and after a call.
class test_memory {
 public:
  static constexpr std::byte guard{0xcd};

  explicit test_memory(const site& place) : site_(place) {}

  /// Adds guard bytes, from a multiple of 256, and returns their offset. All of these come before `data`.
  std::size_t grow(std::size_t bytes);

  [[nodiscard]] location where() const { return site_.where; }
  [[nodiscard]] std::byte* data();
  [[nodiscard]] std::byte* before() { return before_.data(); }
  [[nodiscard]] std::byte* after() { return after_.data(); }

  void upload();
  void download();

 private:
  void copy(void* to, const void* from);

  site site_;
  std::vector<std::byte> before_;
  std::vector<std::byte> after_;
  tensor<std::uint8_t> allocation_;
  std::byte* data_ = nullptr;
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
