// Greedy non-maximum suppression of sorted boxes, in one launch and with no matrix of all pairs.
//
// A block decides one chunk of boxes. Its warps share out the earlier groups of 32, and test the chunk against the
// boxes that each group kept. If a group is not decided yet, the warp tests all 32 while it waits, so that once the
// verdict arrives only a mask is left to apply. That keeps the chain from one chunk to the next short.
#pragma once

#include <cfloat>
#include <cstdint>

#include "axiswise/detail/core/key_order.hpp"
#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/nms/ranked_boxes.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// What a group tells later ones. It fits one word, which is 0 until then, so it needs no fence.
struct verdict {
  bool decided;
  std::uint32_t kept;   ///< a bit a box
  std::uint32_t total;  ///< kept in this group and all before it

  AXISWISE_DEVICE static verdict read(const std::uint64_t* word) {
    const std::uint64_t bits = load_relaxed(word);
    return {bits != 0, static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 33)};
  }

  AXISWISE_DEVICE void publish(std::uint64_t* word) const {
    store_relaxed(word, (std::uint64_t{total} * 2 + 1) << 32 | kept);
  }
};

struct box_list {
  std::uint32_t candidates;  ///< the boxes that take part, which are the first in order
  std::uint32_t ticket;
};

/// Each array has a row for each list.
struct suppression {
  nms_problem problem;
  any_key_order class_order;
  std::int64_t groups_per_row;  ///< whole chunks
  std::int64_t length;          ///< the boxes of a list that are looked at
  ranked_boxes order;
  box* boxes;              ///< in that order, for candidates only
  std::uint64_t* classes;  ///< their ranks, or null
  std::uint64_t* verdicts;
  box_list* lists;
};

/// Puts the candidates in order, clears the rest of the state, and writes the outputs of a list that keeps no box.
struct prepare_box {
  suppression s;
  item_numbering items;

  AXISWISE_DEVICE void operator()(std::int64_t number) const {
    const nms_problem& problem = s.problem;
    const auto [row, ordinal] = items.locate(number);
    if (ordinal == 0) problem.counts.store(row, 0, 0);
    if (ordinal < problem.limit) problem.selected.store(row, ordinal, no_index);
    if (ordinal >= s.length) return;

    const std::int64_t item = row * s.length + ordinal;
    const std::int32_t index = s.order.find(problem, row, ordinal);
    if (index < 0) {
      if (ordinal == 0) s.lists[row] = {0, 0};
      return;
    }
    if (ordinal + 1 == s.length || s.order.find(problem, row, ordinal + 1) < 0) {
      s.lists[row] = {static_cast<std::uint32_t>(ordinal + 1), 0};
    }
    s.boxes[item] = problem.box_at(row, index);
    if (s.classes != nullptr) s.classes[item] = s.class_order.rank(problem.classes.load(row, index));
    if (ordinal % warp_size == 0) s.verdicts[row * s.groups_per_row + ordinal / warp_size] = 0;
  }
};

struct suppress_storage {
  /// For each box of the chunk, the boxes of each of the chunk's groups that overlap it.
  std::uint32_t overlaps[suppress_tuning::groups][suppress_tuning::chunk];
  std::uint32_t removed[suppress_tuning::groups];  ///< by earlier chunks
  std::uint32_t kept_before;
  std::uint32_t chunk;
};

class chunk_suppressor {
 public:
  static constexpr int groups = suppress_tuning::groups;

  AXISWISE_DEVICE chunk_suppressor(const suppression& s, std::int64_t row, std::uint32_t candidates)
      : s_(s),
        shared_(*shared_memory<suppress_storage>()),
        row_(row),
        first_item_(row * s.length),
        verdicts_(s.verdicts + row * s.groups_per_row),
        candidates_(candidates),
        first_group_(shared_.chunk * groups) {}

  /// Whether the output is known to be full without this chunk. Only a hint: a verdict may still be on its way.
  [[nodiscard]] AXISWISE_DEVICE bool seems_unneeded() const {
    return first_group_ > 0 && fills_output(verdict::read(verdicts_ + first_group_ - 1).total);
  }

  AXISWISE_DEVICE void test_boxes() {
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      mine_[g] = box_of(first_group_ + g);
      areas_[g] = mine_[g].area();
    }
    const int warps = block_threads() / warp_size;
    std::uint32_t overlaps[groups];
    // The last warps have the fewest earlier groups.
    for (int own = warps - 1 - warp_id(); own < groups; own += warps) {
      find_overlaps(first_group_ + own, box_of(first_group_ + own), all_lanes, overlaps);
#pragma unroll
      for (int g = 0; g < groups; ++g) shared_.overlaps[own][g * warp_size + lane_id()] = overlaps[g];
    }

    std::uint32_t removed[groups] = {};
    verdict earlier = {};
    for (unsigned group = warp_id(); group < first_group_ && !fills_output(earlier.total); group += warps) {
      if (earlier.decided && earlier.kept == 0) group += warps * count_empty_groups(group, warps);
      if (group >= first_group_) break;
      const box theirs = box_of(group);
      earlier = poll(group);
      find_overlaps(group, theirs, earlier.decided ? earlier.kept : all_lanes, overlaps);
      for (; !earlier.decided; earlier = poll(group)) pause();
#pragma unroll
      for (int g = 0; g < groups; ++g) removed[g] |= overlaps[g] & earlier.kept;
    }
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      const unsigned lanes = ballot(removed[g] != 0);
      if (lane_id() == 0) atomic_or(&shared_.removed[g], lanes);
    }
    if (lane_id() == 0) atomic_max(&shared_.kept_before, earlier.total);
  }

  /// By one warp. Publishes the verdicts first, since other blocks wait for them.
  AXISWISE_DEVICE void decide() const {
    const std::uint32_t kept_before = shared_.kept_before;
    if (fills_output(kept_before)) return pass();
    verdict verdicts[groups];
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      const int slot = g * warp_size + lane_id();
      std::uint32_t against = shared_.removed[g] >> lane_id() & 1;
#pragma unroll
      for (int e = 0; e < g; ++e) against |= shared_.overlaps[e][slot] & verdicts[e].kept;
      const bool survives = against == 0 && ordinal_of(first_group_ + g) < candidates_;
      const std::uint32_t kept = choose_greedily(survives, shared_.overlaps[g][slot] & lanes_below());
      verdicts[g] = {true, kept, (g == 0 ? kept_before : verdicts[greater(g - 1, 0)].total) + count_bits(kept)};
      if (lane_id() == 0) verdicts[g].publish(verdicts_ + first_group_ + g);
    }
    write_outputs(verdicts);
  }

  /// By one warp, when the output is full.
  AXISWISE_DEVICE void pass() const {
    const verdict none{true, 0, static_cast<std::uint32_t>(s_.problem.limit)};
    if (lane_id() < groups) none.publish(verdicts_ + first_group_ + lane_id());
  }

 private:
  [[nodiscard]] AXISWISE_DEVICE bool fills_output(std::uint32_t total) const { return total >= s_.problem.limit; }
  [[nodiscard]] AXISWISE_DEVICE static unsigned ordinal_of(unsigned group) { return group * warp_size + lane_id(); }

  /// One lane's reading, so that the warp agrees.
  [[nodiscard]] AXISWISE_DEVICE verdict poll(unsigned group) const {
    const verdict seen = verdict::read(verdicts_ + group);
    return {(ballot(seen.decided) & 1) != 0, shuffle(seen.kept, 0), shuffle(seen.total, 0)};
  }

  /// How many groups in a row, `stride` apart from `first` on, are known to have kept nothing. It looks at 32.
  [[nodiscard]] AXISWISE_DEVICE int count_empty_groups(unsigned first, int stride) const {
    const unsigned group = first + lane_id() * stride;
    const verdict seen = group < first_group_ ? verdict::read(verdicts_ + group) : verdict{};
    const unsigned others = ballot(!seen.decided || seen.kept != 0 || fills_output(seen.total));
    return others == 0 ? warp_size : lowest_bit(others);
  }

  [[nodiscard]] AXISWISE_DEVICE box box_of(unsigned group) const {
    return ordinal_of(group) < candidates_ ? s_.boxes[first_item_ + ordinal_of(group)] : box{};
  }

  /// Sets, for each of this lane's boxes, the bits of those `among` a group's that would remove it.
  AXISWISE_DEVICE void find_overlaps(unsigned group, const box& theirs, unsigned among,
                                     std::uint32_t (&overlaps)[groups]) const {
    // Only a pair between these two bounds on shared / joint area needs the division.
    const float threshold = s_.problem.iou_threshold;
    const float surely_below = threshold * (1 - 0x1p-20F);
    const float surely_above = threshold * (1 + 0x1p-20F) + 0x1p-100F;
#pragma unroll
    for (std::uint32_t& bits : overlaps) bits = 0;
    for (; among != 0; among &= among - 1) {
      const int lane = lowest_bit(among);
      const box other = shuffle(theirs, lane);
      const float other_area = other.area();
      unsigned exceeding = 0;
      bool in_doubt = false;
#pragma unroll
      for (int g = 0; g < groups; ++g) {
        const float shared = shared_area(mine_[g], other);
        const float joint = areas_[g] + other_area - shared;
        const bool is_above = shared > surely_above * joint + FLT_MIN;
        in_doubt |= !is_above & (shared > 0) & (shared >= surely_below * joint);
        exceeding |= is_above ? 1U << g : 0;
      }
      if (in_doubt || (exceeding != 0 && s_.classes != nullptr)) {
#pragma unroll
        for (int g = 0; g < groups; ++g) {
          const bool removes = iou_exceeds(shared_area(mine_[g], other), areas_[g] + other_area, threshold) &&
                               is_same_class(ordinal_of(first_group_ + g), group * warp_size + lane);
          overlaps[g] |= removes ? 1U << lane : 0;
        }
      } else {
#pragma unroll
        for (int g = 0; g < groups; ++g) overlaps[g] |= (exceeding >> g & 1) << lane;
      }
    }
  }

  [[nodiscard]] AXISWISE_DEVICE bool is_same_class(unsigned a, unsigned b) const {
    return s_.classes == nullptr || s_.classes[first_item_ + a] == s_.classes[first_item_ + b];
  }

  AXISWISE_DEVICE void write_outputs(const verdict (&verdicts)[groups]) const {
    const nms_problem& problem = s_.problem;
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      const std::uint32_t slot = verdicts[g].total - count_bits(verdicts[g].kept & ~lanes_below());
      if ((verdicts[g].kept >> lane_id() & 1) != 0 && slot < problem.limit) {
        problem.selected.store(row_, slot, s_.order.index(problem, row_, ordinal_of(first_group_ + g)));
      }
    }
    const std::uint32_t total = verdicts[groups - 1].total;
    if (lane_id() == 0 && (fills_output(total) || ordinal_of(first_group_ + groups) >= candidates_)) {
      problem.counts.store(row_, 0, lesser<std::int64_t>(total, problem.limit));
    }
  }

  const suppression& s_;
  suppress_storage& shared_;
  std::int64_t row_;
  std::int64_t first_item_;
  std::uint64_t* verdicts_;
  std::uint32_t candidates_;
  unsigned first_group_;
  box mine_[groups];
  float areas_[groups] = {};
};

template <int MaxThreads>
__global__ void __launch_bounds__(MaxThreads) suppress_kernel(row_grid grid, const __grid_constant__ suppression s) {
  wait_for_previous_kernel();
  if (!grid.has_row()) return;
  // All lists' first chunks start before any second, so with many lists a chunk need not wait, and often need not run.
  const std::int64_t block = grid.row() * grid.tiles() + grid.tile();
  const std::int64_t row = block % grid.rows();
  const std::uint32_t candidates = s.lists[row].candidates;
  if (block / grid.rows() * suppress_tuning::chunk >= candidates) return;

  auto& shared = *shared_memory<suppress_storage>();
  if (thread_id() < suppress_tuning::groups) shared.removed[thread_id()] = 0;
  if (thread_id() == 0) {
    shared.kept_before = 0;
    shared.chunk = atomic_add(&s.lists[row].ticket, 1);  // so that it waits only for blocks that are running
  }
  sync_block();
  chunk_suppressor chunk(s, row, candidates);
  if (sync_block_any(thread_id() == 0 && chunk.seems_unneeded())) {
    if (warp_id() == 0) chunk.pass();
    return;
  }
  chunk.test_boxes();
  sync_block();
  if (warp_id() == 0) chunk.decide();
}

/// Writes the results of each list's first `length` boxes.
inline void suppress_by_groups(const nms_problem& problem, const ranked_boxes& order, std::int64_t length,
                               gpu_job& job) {
  using tuning = suppress_tuning;
  const std::int64_t chunks = ceil_div(length, tuning::chunk);
  const suppression state{problem,
                          any_key_order({problem.class_type}),
                          chunks * tuning::groups,
                          length,
                          order,
                          job.take<box>(problem.rows * length),
                          problem.classes.present() ? job.take<std::uint64_t>(problem.rows * length) : nullptr,
                          job.take<std::uint64_t>(problem.rows * chunks * tuning::groups),
                          job.take<box_list>(length == 0 ? 0 : problem.rows)};
  const item_numbering items{problem.rows, greater(greater(length, problem.limit), std::int64_t{1})};
  for_each_number(job, items.count(), prepare_box{state, items});
  if (chunks == 0) return;
  launch_overlapped(job, suppress_kernel<tuning::max_threads>, row_grid(problem.rows, chunks),
                    {tuning::threads(problem.rows, job.gpu()), sizeof(suppress_storage)}, state);
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
