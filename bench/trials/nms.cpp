#include <cmath>

#include "axiswise/axiswise.hpp"
#include "trials/operands.hpp"
#include "trials/trials.hpp"

namespace axiswise::bench {

trial make_nms_trial(const workload& work, machine& on) {
  const workload result = work.with_length(work.k == 0 ? work.length() : work.k);
  const row_layout layout(work);
  const std::int64_t images = work.shape.size() == 1 ? 1 : work.shape[0];
  const dims box_shape = work.shape.size() == 1 ? dims{layout.length, 4} : dims{images, layout.length, 4};
  const nms_operands operands{layout,
                              layout.rows / images,
                              result.length(),
                              work.nms.iou_threshold,
                              work.nms.score_threshold.value_or(-HUGE_VALF),
                              place(work, on, slot::payload, work.type, items_in(box_shape)),
                              make_input(work, on),
                              place(result, on, slot::indices, work.index_type()),
                              place(work, on, slot::counts, work.index_type(), layout.rows)};
  on.run(generate_boxes{operands.boxes, images * layout.length, static_cast<double>(work.nms.field), work.nms.objects});
  on.run(squash_to_scores{operands.scores, work.items()});

  trial made;
  made.call = [options = nms_options{work.nms.iou_threshold, work.nms.score_threshold},
               ctx = context{nullptr, work.backend}, boxes = view_of(operands.boxes, box_shape, on),
               scores = view_of(operands.scores, work.shape, on),
               selected = view_of(operands.selected, result.shape, on),
               counts = view_of(operands.counts, work.shape_without_axis(), on)] {
    nms(boxes, scores, selected, counts, options, ctx);
  };
  made.outputs_are_right = [&on, operands] {
    return on.run(count_wrong_lists{operands}) == 0 && on.run(count_wrong_verdicts{operands}) == 0;
  };
  made.outputs = {padded_memory_of(operands.selected, result.items()), memory_of(operands.counts, layout.rows)};
  made.bytes_moved = operands.boxes.bytes_for(items_in(box_shape)) + operands.scores.bytes_for(work.items()) +
                     operands.selected.bytes_for(result.items() + layout.rows);
  return made;
}

}  // namespace axiswise::bench
