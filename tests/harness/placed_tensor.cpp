#include "harness/placed_tensor.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/runtime.hpp"

namespace axiswise::test {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t guard_bytes = 512;

std::size_t aligned(std::size_t bytes) { return (bytes + alignment - 1) / alignment * alignment; }

}  // namespace

std::byte* arena::take(std::size_t bytes) {
  require(aligned(bytes) <= static_cast<std::size_t>(end_ - next_), "the test's arena is full");
  return std::exchange(next_, next_ + aligned(bytes));
}

std::size_t test_memory::grow(std::size_t bytes) {
  const std::size_t begin = aligned(before_.size());
  before_.resize(begin + bytes, guard);
  return begin;
}

std::byte* test_memory::data() {
  if (data_ != nullptr) return data_;
  if (site_.own_memory != nullptr) return data_ = site_.own_memory->take(before_.size());
  allocation_ = tensor<std::uint8_t>({before_.size()}, site_.where, {.stream = site_.stream});
  return data_ = reinterpret_cast<std::byte*>(allocation_.data());
}

void test_memory::upload() { copy(data(), before()); }

void test_memory::download() {
  after_.resize(before_.size());
  copy(after(), data());
}

void test_memory::copy(void* to, const void* from) {
  if (before_.empty()) return;
  if (site_.where == location::cuda) {
    detail::runtime::copy_and_wait(to, from, before_.size(), site_.stream);
  } else {
    std::memcpy(to, from, before_.size());
  }
}

placed_tensor::placed_tensor(test_memory& memory, const tensor_description& description)
    : memory_(&memory),
      description_(description),
      strides_(strides_for(description.size, description.placement.order)) {
  const extents& size = description.size;
  std::size_t items_below = description.placement.misalignment;
  std::size_t items_from_first = 0;
  if (size.rows() * size.length() != 0) {
    items_from_first = 1;
    for (std::size_t d = 0; d < size.shape.size(); ++d) {
      (strides_[d] < 0 ? items_below : items_from_first) += (size.shape[d] - 1) * std::abs(strides_[d]);
    }
  }
  const std::size_t margin = description.guarded ? guard_bytes : 0;
  const std::size_t bytes = (items_below + items_from_first) * description.item_bytes + 2 * margin;
  begin_ = memory.grow(bytes);
  first_item_ = begin_ + margin + items_below * description.item_bytes;
  end_ = begin_ + bytes;
}

raw_tensor placed_tensor::raw() const {
  return {memory_->data() + first_item_, description_.size.shape, strides_, memory_->where()};
}

/// Calls `visit(row, i, offset, bytes)` for each item, or for each row if its items are contiguous.
template <class Visit>
void placed_tensor::for_each_run(const Visit& visit) const {
  const extents& size = description_.size;
  const std::size_t axis = size.axis_index();
  const auto item_bytes = static_cast<std::int64_t>(description_.item_bytes);
  const std::int64_t length = size.length();
  const std::int64_t step = strides_[axis];
  const std::int64_t run = step == 1 ? length : 1;
  for (std::int64_t row = 0, rows = size.rows(); row < rows; ++row) {
    std::int64_t first = 0;
    std::int64_t rest = row;
    for (std::size_t d = size.shape.size(); d-- > 0;) {
      if (d == axis) continue;
      first += rest % size.shape[d] * strides_[d];
      rest /= size.shape[d];
    }
    for (std::int64_t i = 0; i < length; i += run) {
      visit(row, i, first_item_ + (first + i * step) * item_bytes, static_cast<std::size_t>(run * item_bytes));
    }
  }
}

item_rows placed_tensor::gather(const std::byte* image) const {
  item_rows items(description_.item_bytes, description_.size.rows(), description_.size.length());
  for_each_run([&](std::int64_t row, std::int64_t i, std::size_t offset, std::size_t bytes) {
    copy_item(items.at(row, i), image + offset, bytes);
  });
  return items;
}

item_rows placed_tensor::store(item_rows items) {
  for_each_run([&](std::int64_t row, std::int64_t i, std::size_t offset, std::size_t bytes) {
    copy_item(memory_->before() + offset, items.at(row, i), bytes);
  });
  if (std::find(strides_.begin(), strides_.end(), 0) != strides_.end()) return gather(memory_->before());
  return items;
}

item_rows placed_tensor::take_result() {
  item_rows items = gather(memory_->after());
  for_each_run([&](std::int64_t, std::int64_t, std::size_t offset, std::size_t bytes) {
    copy_item(memory_->after() + offset, memory_->before() + offset, bytes);
  });
  return items;
}

void placed_tensor::check_untouched() const {
  const std::byte* before = memory_->before();
  const std::byte* after = memory_->after();
  if (begin_ == end_ || std::memcmp(before + begin_, after + begin_, end_ - begin_) == 0) return;
  const std::byte* changed = std::mismatch(before + begin_, before + end_, after + begin_).first;
  throw wrong_result("a stray write at byte " + std::to_string(changed - (before + first_item_)) + " of " +
                     description_.name);
}

}  // namespace axiswise::test
