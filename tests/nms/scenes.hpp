// Boxes for non-maximum suppression.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "axiswise/nms.hpp"
#include "harness/random.hpp"

namespace axiswise::test {

enum class scene {
  objects,  ///< a detector's: many boxes around each of some objects
  lattice,  ///< small whole coordinates, so that many IoUs equal the threshold
  tiles,    ///< touching, so that all are kept
  chain,    ///< each has an IoU of 3/5 with the next, and of 1/3 with the one after
  identical,
  near_half,  ///< pairs whose IoU is within a rounding or two of 1/2
  broken,     ///< objects, with empty, NaN, infinite, huge and tiny boxes among them
};

inline constexpr scene all_scenes[] = {scene::objects,   scene::lattice,   scene::tiles, scene::chain,
                                       scene::identical, scene::near_half, scene::broken};

const char* name_of(scene which);

/// Boxes in the order of their scores, best first. Any two opposite corners may be given, or negative sizes.
std::vector<std::array<double, 4>> draw_scene(scene which, std::int64_t count, box_format format,
                                              random_source& random);

}  // namespace axiswise::test
