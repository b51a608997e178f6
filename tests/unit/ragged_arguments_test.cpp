// The argument errors of offsets and lengths, with their messages.
#include "support.hpp"

namespace axiswise::unit {
namespace {

class ragged_arguments : public unwritten_memory {
 protected:
  view<int> flat = at<int>(0, {6});
  view<int> matrix = at<int>(0, {2, 3});
  view<int> offsets = at<int>(1, {3});
  view<int> lengths = at<int>(2, {2});
};

TEST_F(ragged_arguments, types_and_shapes) {
  EXPECT_REJECTED("sort: offsets and lengths are both given; use one",
                  sort(flat, flat, {.offsets = offsets, .lengths = lengths}));
  EXPECT_REJECTED("sort: offsets is bool, but must be of an integer type",
                  sort(flat, flat, {.offsets = at<bool>(1, {3})}));
  EXPECT_REJECTED("topk: lengths is f32, but must be of an integer type",
                  topk(matrix, 1, {.lengths = at<float>(1, {2})}));
  EXPECT_REJECTED("topk: offsets cut a tensor of rank 1, not one of shape [2, 3]",
                  topk(matrix, 1, {.offsets = offsets}));
  EXPECT_REJECTED("inclusive_scan: offsets has shape [0], but must be [rows + 1]",
                  inclusive_scan(flat, flat, {.offsets = at<int>(1, {0})}));
  EXPECT_REJECTED("sort: offsets has shape [1, 3], but must be [rows + 1]",
                  sort(flat, flat, {.offsets = at<int>(1, {1, 3})}));
  EXPECT_REJECTED("sort: lengths has shape [2], but shape [2, 3] without axis 0 is [3]",
                  sort(matrix, matrix, {.axis = 0, .lengths = lengths}));
}

TEST_F(ragged_arguments, outputs) {
  EXPECT_REJECTED("topk: values has shape [9], but the offsets and k = 9 give [2, 9]",
                  topk(flat, 9, at<int>(3, {9}), {}, {.offsets = offsets}));
  EXPECT_REJECTED("topk: k = -1 is negative", topk(flat, -1, {.offsets = offsets}));
  EXPECT_REJECTED("exclusive_scan: totals has shape [3], but the offsets give 2 rows, and so [2]",
                  exclusive_scan(flat, flat, {.offsets = offsets, .totals = at<int>(3, {3})}));
  EXPECT_REJECTED("sort: values overlaps offsets", sort(flat, flat, {.offsets = flat.slice(0, 0, 2)}));
}

TEST_F(ragged_arguments, explain_reads_no_offsets) {
  const auto x = planned_on_host<int>({6});
  const auto unknown = planned_on_host<int>({3});
  EXPECT_EQ(explain([&] { sort(x, x, {.offsets = unknown}); }).algorithm, "host_sort");
  EXPECT_EQ(explain([&] {
              inclusive_scan(x, x, {.reverse = true, .offsets = unknown, .totals = planned_on_host<int>({2})});
            }).algorithm,
            "host_scan");
}

}  // namespace
}  // namespace axiswise::unit
