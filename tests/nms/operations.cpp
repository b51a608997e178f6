#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "harness/random_problems.hpp"
#include "nms/nms_trial.hpp"

namespace axiswise::test {
namespace {

std::vector<any_case> examples(random_source& /*random*/) {
  if (platform::is_emulated()) return {nms_case{.shape = {2, 200}, .classes = class_input{}}};
  return {nms_case{.shape = {3, 4, 700}, .rule = {.score_threshold = 0.0F}},
          nms_case{.shape = {40000}, .limit = 500, .classes = class_input{}, .packed = true}};
}

const registered nms_operation({
    .name = "nms",
    .plain = [](std::int64_t rows, std::int64_t length) -> any_case {
      return nms_case{.shape = rows_of(rows, length).shape, .limit = std::min<std::int64_t>(50, length)};
    },
    .examples = examples,
    .draw = [](case_drawer& drawer) -> any_case { return random_nms(drawer.items(), drawer.random); },
});

}  // namespace

}  // namespace axiswise::test
