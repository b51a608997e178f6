// Boxes are met best first, a batch at a time. The whole batch is tested against the boxes kept before it, which
// threads can share, and then each survivor against those kept since.
#include <algorithm>
#include <cstdint>
#include <memory>

#include "axiswise/detail/core/key_order.hpp"
#include "host/index_line.hpp"
#include "host/row_selector.hpp"
#include "nms/backends.hpp"

namespace axiswise::detail::host {
namespace {

constexpr std::int64_t batch_size = 256;
constexpr std::int64_t pairs_per_thread = 1 << 15;

struct detection {
  box edges;
  std::uint64_t class_rank;
  float area;
  bool is_suppressed;
};

detection detection_at(const nms_problem& problem, const any_key_order& class_order, std::int64_t row,
                       std::int64_t index) {
  const box edges = problem.box_at(row, index);
  const std::uint64_t class_rank = problem.classes.present() ? class_order.rank(problem.classes.load(row, index)) : 0;
  return {edges, class_rank, edges.area(), false};
}

bool any_suppresses(const detection* begin, const detection* end, const detection& candidate, float threshold) {
  return std::any_of(begin, end, [&](const detection& kept) {
    return iou_exceeds(shared_area(kept.edges, candidate.edges), kept.area + candidate.area, threshold) &&
           kept.class_rank == candidate.class_rank;
  });
}

/// Takes one list at a time, on up to `threads` threads. Only its constructor allocates.
template <class ScoreBits>
class suppressor {
 public:
  suppressor(const nms_problem& problem, int threads)
      : problem_(problem),
        threads_(threads),
        class_order_({problem.class_type}),
        selector_(problem.score_ordering(), problem.length, problem.length),
        kept_(uninitialised_array<detection>(std::min(problem.limit, problem.length))),
        batch_(uninitialised_array<detection>(std::min(batch_size, problem.length))) {}

  void run(std::int64_t row) noexcept {
    const std::int64_t count = problem_.limit == 0 ? 0 : select(row);
    index_line(problem_.selected, row).pad(count, problem_.limit);
    index_line(problem_.counts, row).store(0, count);
  }

 private:
  /// Returns how many boxes it kept.
  std::int64_t select(std::int64_t row) {
    std::int64_t candidates = 0;
    for (std::int64_t i = 0; i < problem_.length; ++i) candidates += problem_.takes_part(row, i);
    if (candidates == 0) return 0;
    selector_.select(line::along(problem_.scores, row), candidates);
    const auto* const best = selector_.sort(candidates);

    const index_line selected(problem_.selected, row);
    const float threshold = problem_.iou_threshold;
    detection* const kept = kept_.get();
    std::int64_t count = 0;
    for (std::int64_t first = 0; first < candidates; first += batch_size) {
      const auto index_of = [&](std::int64_t i) { return static_cast<std::int64_t>(best[first + i].position); };
      const std::int64_t size = std::min(batch_size, candidates - first);
      const std::int64_t earlier = count;
      for_each_share(std::min(threads_, threads_for(size * earlier, pairs_per_thread)), size, [&](share mine) noexcept {
        for (std::int64_t i = mine.begin; i < mine.end; ++i) {
          batch_[i] = detection_at(problem_, class_order_, row, index_of(i));
          batch_[i].is_suppressed = any_suppresses(kept, kept + earlier, batch_[i], threshold);
        }
      });
      for (std::int64_t i = 0; i < size; ++i) {
        if (batch_[i].is_suppressed || any_suppresses(kept + earlier, kept + count, batch_[i], threshold)) continue;
        kept[count] = batch_[i];
        selected.store(count, index_of(i));
        if (++count == problem_.limit) return count;
      }
    }
    return count;
  }

  const nms_problem& problem_;
  int threads_;
  any_key_order class_order_;
  row_selector<ScoreBits> selector_;
  std::unique_ptr<detection[]> kept_;
  std::unique_ptr<detection[]> batch_;
};

/// Threads take whole lists, unless there are too few lists and more threads can share each.
template <class ScoreBits>
void suppress_lists(const nms_problem& problem) {
  const std::int64_t most_kept = std::min(problem.limit, problem.length);
  const int threads_in_list = threads_for(batch_size * most_kept, pairs_per_thread);
  if (threads_in_list > 2 * problem.rows || problem.rows == 1) {
    suppressor<ScoreBits> shared(problem, threads_in_list);
    for (std::int64_t row = 0; row < problem.rows; ++row) shared.run(row);
  } else {
    const std::int64_t work_per_list = problem.length * std::min(most_kept, batch_size) + problem.limit;
    share_rows<suppressor<ScoreBits>>(problem.rows, work_per_list, problem, 1);
  }
}

}  // namespace

void nms(const nms_problem& problem) {
  problem.score_type == dtype::f32 ? suppress_lists<std::uint32_t>(problem) : suppress_lists<std::uint16_t>(problem);
}

}  // namespace axiswise::detail::host
