#include "distributed/shares.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstring>

#include "distributed/world.hpp"

namespace axiswise::test {

shares shares::even(std::int64_t length) {
  shares cut;
  for (int rank = 0; rank <= rank_count(); ++rank) cut.bounds.push_back(length * rank / rank_count());
  return cut;
}

shares shares::any(std::int64_t length, random_source& random) {
  shares cut = even(length);
  if (random.one_in(4)) return cut;
  for (int rank = 1; rank < rank_count(); ++rank) {
    const std::int64_t anywhere = random.below(length + 1);
    const std::int64_t near_start = std::min(length, random.below(3));
    cut.bounds[rank] = random.pick({anywhere, anywhere, anywhere, near_start, length, cut.bounds[rank - 1]});
  }
  std::sort(cut.bounds.begin(), cut.bounds.end());
  return cut;
}

std::int64_t shares::own_length() const { return bounds[own_rank() + 1] - bounds[own_rank()]; }

item_rows shares::own_part(const item_rows& whole) const {
  item_rows own(whole.item_bytes(), whole.rows(), own_length());
  for (std::int64_t row = 0; row < whole.rows(); ++row) {
    std::memcpy(own.at(row, 0), whole.at(row, bounds[own_rank()]), own_length() * whole.item_bytes());
  }
  return own;
}

item_rows shares::join(const item_rows& own) const {
  item_rows whole(own.item_bytes(), own.rows(), bounds.back());
  for (std::int64_t row = 0; row < own.rows(); ++row) {
    std::memcpy(whole.at(row, bounds[own_rank()]), own.at(row, 0), own_length() * own.item_bytes());
  }
  const auto bytes = static_cast<int>(whole.rows() * whole.length() * whole.item_bytes());
  MPI_Allreduce(MPI_IN_PLACE, whole.at(0, 0), bytes, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  return whole;
}

std::string to_string(const shares& cut) {
  std::string text = "shares at";
  for (const std::int64_t bound : cut.bounds) text.append(" ").append(std::to_string(bound));
  return text;
}

extents any_batch(std::int64_t length, random_source& random) {
  if (random.one_in(3)) return {{length}, random.pick({0, -1})};
  const std::int64_t dimensions = 2 + random.below(2);
  const std::int64_t axis = random.below(dimensions);
  dims shape;
  for (std::int64_t d = 0; d < dimensions; ++d) {
    const std::int64_t most = length > 300 ? 3 : dimensions == 2 ? 200 : 14;
    shape.push_back(d == axis ? length : random.one_in(40) ? 0 : 1 + random.below(most));
  }
  return {shape, axis};
}

placed_tensor& rank_tensors::add_input(const std::string& name, const extents& size, const item_rows& items,
                                       const layout& placement) {
  placed_tensor& added = tensors_.emplace_back(memories_.emplace_back(place_),
                                               tensor_description{name, items.item_bytes(), size, placement});
  added.store(items);
  return added;
}

placed_tensor& rank_tensors::add_output(const std::string& name, const extents& size, dtype type,
                                        const layout& placement) {
  return tensors_.emplace_back(memories_.emplace_back(place_),
                               tensor_description{name, size_of(type), size, placement});
}

void rank_tensors::upload() {
  for (test_memory& memory : memories_) memory.upload();
}

void rank_tensors::download() {
  for (test_memory& memory : memories_) memory.download();
}

void rank_tensors::check_untouched() const {
  for (const placed_tensor& tensor : tensors_) tensor.check_untouched();
}

}  // namespace axiswise::test
