#pragma once

#include <cstdint>
#include <string>

#include "harness/distributions.hpp"
#include "harness/index_tensors.hpp"
#include "harness/trial.hpp"
#include "search/reference.hpp"

namespace axiswise::test {

class nonzero_trial;

struct nonzero_case {
  using trial_type = nonzero_trial;

  extents size;
  dtype type = dtype::boolean;
  double zeros = 0.5;                          ///< the share of items that become a zero of either sign
  distribution data = distribution::odd_bits;  ///< of the others
  layout mask = {};
  index_output indices = {};
  index_output counts = {};
};

std::string to_string(const nonzero_case& finding);

/// A packed case whose data and index types are left to chance.
nonzero_case any_nonzero(const extents& size, dtype type, random_source& random);
nonzero_case any_nonzero(const extents& size, random_source& random);

nonzero_case with_any_layouts(nonzero_case finding, random_source& random);

/// Everything is left to chance, sizes and layouts too.
nonzero_case random_nonzero(std::int64_t most_items, random_source& random);

class nonzero_trial : public trial {
 public:
  nonzero_trial(const nonzero_case& finding, const site& place);

  void generate(random_source& random) override;
  void call(const context& ctx) const override;

 private:
  void check_outputs() override;

  nonzero_case case_;
  placed_tensor& mask_;
  placed_tensor& indices_;
  placed_tensor& counts_;
  position_lists expected_;
};

}  // namespace axiswise::test
