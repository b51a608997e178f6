// Greedy non-maximum suppression for when few boxes are wanted, so that all kept boxes fit shared memory.
//
// A thread takes a box, and tests it against those kept so far. The survivors are decided 32 at a time. So the steps
// that wait for each other grow with the boxes kept, and not with those that are suppressed. With few lists, several
// blocks take turns at the chunks of each, and test their boxes while they wait.
#pragma once

#include <cstdint>

#include "axiswise/detail/device/clear.cuh"
#include "axiswise/detail/nms/ranked_boxes.cuh"

namespace axiswise::detail {
inline namespace AXISWISE_ARCH {

/// How far a list is. The kept boxes themselves pass from block to block through `selected`.
struct list_progress {
  static constexpr std::uint32_t finished = ~0U;

  std::uint32_t chunks;  ///< that are decided
  std::uint32_t kept;
};

struct shared_list {
  std::uint64_t progress;
  std::uint32_t ticket;
};

struct kept_suppression {
  nms_problem problem;
  any_key_order class_order;
  ranked_boxes order;
  std::int64_t first;  ///< the outputs already hold the results of the boxes before this one
  int room;            ///< the most boxes that can be kept
  shared_list* lists;  ///< null if a list has one block
};

struct classed_box {
  box edges;
  std::uint64_t kind;
  float area;
};

struct kept_storage {
  classed_box contenders[warp_size];
  std::uint32_t rivals[warp_size];  ///< for each contender, the earlier ones that overlap it
  std::uint32_t warp_sums[warp_size];
  list_progress progress;
  std::uint32_t chunk;
};

class list_suppressor {
 public:
  AXISWISE_DEVICE list_suppressor(const kept_suppression& s, std::int64_t row)
      : s_(s),
        shared_(*shared_memory<kept_storage>()),
        kept_(reinterpret_cast<classed_box*>(&shared_ + 1)),
        row_(row) {}

  AXISWISE_DEVICE void run() {
    for (std::uint32_t turn = 0;; ++turn) {
      const std::uint32_t chunk = s_.lists != nullptr ? draw_ticket() : turn;
      index_ = s_.order.find(s_.problem, row_, s_.first + std::int64_t{chunk} * block_threads() + thread_id());
      is_alive_ = index_ >= 0;
      if (is_alive_) mine_ = box_at(index_);
      const bool is_last =
          sync_block_any(!is_alive_) || s_.first + std::int64_t{chunk + 1} * block_threads() >= s_.problem.length;
      test_against(0);
      if (chunk == 0 && s_.first != 0) {
        const auto before = static_cast<int>(s_.problem.counts.load(row_, 0));
        if (before == s_.room) return publish({list_progress::finished, 0});
        publish({0, static_cast<std::uint32_t>(before)});
        catch_up(before);
      } else if (s_.lists != nullptr && !wait_for_turn(chunk)) {
        return;
      }
      while (known_ < s_.room && decide_some()) {
      }
      if (is_last || known_ == s_.room) return finish();
      publish({chunk + 1, static_cast<std::uint32_t>(known_)});
    }
  }

 private:
  [[nodiscard]] AXISWISE_DEVICE std::uint32_t draw_ticket() const {
    if (thread_id() == 0) shared_.chunk = atomic_add(&s_.lists[row_].ticket, 1);
    sync_block();
    return shared_.chunk;
  }

  [[nodiscard]] AXISWISE_DEVICE classed_box box_at(std::int64_t index) const {
    const nms_problem& problem = s_.problem;
    const box edges = problem.box_at(row_, index);
    return {edges, problem.classes.present() ? s_.class_order.rank(problem.classes.load(row_, index)) : 0,
            edges.area()};
  }

  [[nodiscard]] AXISWISE_DEVICE bool overlap(const classed_box& a, const classed_box& b) const {
    const float shared = shared_area(a.edges, b.edges);
    return shared > 0 && a.kind == b.kind && iou_exceeds(shared, a.area + b.area, s_.problem.iou_threshold);
  }

  AXISWISE_DEVICE void test_against(int first_kept) {
#pragma unroll 4
    for (int other = first_kept; other < known_ && is_alive_; ++other) is_alive_ = !overlap(mine_, kept_[other]);
  }

  /// Fetches the boxes that others have kept, and tests against them.
  AXISWISE_DEVICE void catch_up(int kept) {
    const int before = known_;
    for (int slot = before + thread_id(); slot < kept; slot += block_threads()) {
      // The low half of an index is all of it.
      kept_[slot] = box_at(load_relaxed(reinterpret_cast<const std::uint32_t*>(s_.problem.selected.item(row_, slot))));
    }
    known_ = greater(kept, before);
    sync_block();
    test_against(before);
  }

  /// False if the list is finished without this chunk.
  AXISWISE_DEVICE bool wait_for_turn(std::uint32_t chunk) {
    for (;;) {
      if (thread_id() == 0) {
        const auto read = [&] {
          return shared_.progress = bit_cast<list_progress>(load_relaxed(&s_.lists[row_].progress));
        };
        for (list_progress seen = read(); seen.chunks < chunk && static_cast<int>(seen.kept) <= known_; seen = read())
          pause();
        fence();
      }
      sync_block();
      const list_progress seen = shared_.progress;
      if (seen.chunks == list_progress::finished) return false;
      catch_up(static_cast<int>(seen.kept));
      if (seen.chunks == chunk) return true;
    }
  }

  /// Comes after a barrier that follows the block's writes of `selected`.
  AXISWISE_DEVICE void publish(const list_progress& progress) const {
    if (s_.lists == nullptr || thread_id() != 0) return;
    fence();
    store_relaxed(&s_.lists[row_].progress, bit_cast<std::uint64_t>(progress));
  }

  /// Decides the first 32 survivors. False if there were no others.
  AXISWISE_DEVICE bool decide_some() {
    const prefix_sum<std::uint32_t> survivors = block_prefix_sum<std::uint32_t>(is_alive_ ? 1 : 0, shared_.warp_sums);
    if (survivors.total == 0) return false;
    const int count = lesser(static_cast<int>(survivors.total), warp_size);
    const bool contends = is_alive_ && survivors.before < warp_size;
    if (contends) shared_.contenders[survivors.before] = mine_;
    sync_block();
    const classed_box of_lane = shared_.contenders[lesser(lane_id(), count - 1)];
    for (int later = warp_id(); later < count; later += block_threads() / warp_size) {
      const unsigned rivals = ballot(lane_id() < later && overlap(of_lane, shared_.contenders[later]));
      if (lane_id() == 0) shared_.rivals[later] = rivals;
    }
    sync_block();
    const std::uint32_t winners = choose_greedily(lane_id() < count, lane_id() < count ? shared_.rivals[lane_id()] : 0);
    if (contends) {
      is_alive_ = false;
      const int slot = known_ + count_bits(winners & ((1U << survivors.before) - 1));
      if ((winners >> survivors.before & 1) != 0 && slot < s_.room) {
        kept_[slot] = mine_;
        s_.problem.selected.store(row_, slot, index_);
      }
    }
    const int before = known_;
    known_ = lesser(before + count_bits(winners), s_.room);
    sync_block();
    if (known_ < s_.room) test_against(before);
    return survivors.total > warp_size;
  }

  AXISWISE_DEVICE void finish() const {
    publish({list_progress::finished, 0});
    if (thread_id() == 0) s_.problem.counts.store(row_, 0, known_);
    if (s_.first != 0) return;
    for (std::int64_t slot = known_ + thread_id(); slot < s_.problem.limit; slot += block_threads())
      s_.problem.selected.store(row_, slot, no_index);
  }

  const kept_suppression& s_;
  kept_storage& shared_;
  classed_box* kept_;
  std::int64_t row_;
  int known_ = 0;  // kept boxes in shared memory
  classed_box mine_ = {};
  std::int32_t index_ = -1;
  bool is_alive_ = false;
};

template <int MaxThreads>
__global__ void __launch_bounds__(MaxThreads)
    suppress_by_kept_kernel(row_grid grid, const __grid_constant__ kept_suppression s) {
  wait_for_previous_kernel();
  if (grid.has_row()) list_suppressor(s, grid.row()).run();
}

/// Scratch for `suppress_by_kept`, which is cleared ahead of the launches that it could hold up.
inline shared_list* take_shared_lists(const nms_problem& problem, std::int64_t first, gpu_job& job) {
  const bool are_shared = kept_tuning::blocks_per_list(problem.rows, problem.length - first, job.gpu()) > 1;
  const std::int64_t count =
      job.count_or_most(are_shared ? problem.rows : 0, lesser<std::int64_t>(problem.rows, job.gpu().multiprocessors));
  return count != 0 ? take_zeroed<shared_list>(job, count) : nullptr;
}

/// Goes on from box `first` of each list. At least one box is left, and at least one is wanted.
inline void suppress_by_kept(const nms_problem& problem, const ranked_boxes& order, std::int64_t first,
                             shared_list* lists, const gpu_job& job) {
  using tuning = kept_tuning;
  const std::int64_t length = problem.length - first;
  const auto room = static_cast<int>(lesser(problem.limit, problem.length));
  launch_overlapped(
      job, suppress_by_kept_kernel<tuning::max_threads>,
      row_grid(problem.rows, tuning::blocks_per_list(problem.rows, length, job.gpu())),
      {tuning::threads(problem.rows, length, job.gpu()), sizeof(kept_storage) + room * sizeof(classed_box)},
      {problem, any_key_order({problem.class_type}), order, first, room, lists});
}

}  // namespace AXISWISE_ARCH
}  // namespace axiswise::detail
