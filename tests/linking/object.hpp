// What each build of object.cu offers.
#pragma once

#include "axiswise/view.hpp"

namespace axiswise::test {

/// Both calls work in place on the GPU, and have their function write its __CUDA_ARCH__ to `architecture`.
struct linked_object {
  void (*sort_by_last_digit)(const view<int>& items, int* architecture);
  void (*running_sum)(const view<int>& items, int* architecture);
  /// Writes the __CUDA_ARCH__ of the code that this GPU runs from this object.
  void (*report)(int* architecture);
};

linked_object built_for_the_oldest_gpu();
linked_object built_like_the_library();

}  // namespace axiswise::test
