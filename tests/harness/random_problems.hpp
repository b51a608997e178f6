#pragma once

#include <cstdint>

#include "harness/operations.hpp"
#include "harness/sizes.hpp"

namespace axiswise::test {

/// What an operation draws a case from. Half of all cases are packed and aligned throughout, as the fastest paths need.
class case_drawer {
 public:
  case_drawer(const extents& drawn_size, const rare_size* drawn_as, random_source& source)
      : size(drawn_size), rare(drawn_as), is_packed(source.one_in(2)), random(source) {}

  [[nodiscard]] std::int64_t items() const { return size.items() > 0 ? size.items() : 1; }
  [[nodiscard]] bool has_width() const { return rare != nullptr && rare->width != 0; }
  dtype any_type() { return has_width() ? random.pick(types_of_width(rare->width)) : random.pick(all_types); }

  layout written() { return is_packed ? layout{} : any_output_layout(random); }
  layout read(bool in_place = false) { return is_packed || in_place ? written() : any_input_layout(random); }

  /// Rows of up to the drawn length. With offsets, `size` becomes that of the tensor that they cut.
  raggedness ragged_rows(bool has_offsets);

  /// Offsets for a scan or its relatives, which cut several dense rows in half of all cases.
  raggedness ragged_axis();

  extents size;
  const rare_size* rare;  ///< null for a common size
  bool is_packed;
  random_source& random;
};

struct random_problem {
  const operation& which;
  std::int64_t items;  ///< roughly
  any_case tested;
};

/// Any operation, with every type, option, size and layout left to chance. Most problems are small. A few have the
/// sizes at which Hopper changes algorithm.
random_problem draw_problem(random_source& random);

}  // namespace axiswise::test
