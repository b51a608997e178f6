// The algorithms, for two ranks or more. This rank's arguments have been checked.
#pragma once

#include <cstdint>

#include "distributed/joint_call.hpp"
#include "distributed/sort_tensors.hpp"

namespace axiswise::detail::sharded {

void sort_across(joint_call& call, const sort_tensors& tensors, const sort_options& options);

void topk_across(joint_call& call, const input& x, std::int64_t k, const output& values, const output& indices,
                 const topk_options& options);

void scan_across(joint_call& call, const input& x, const output& y, const scan_options& options);

}  // namespace axiswise::detail::sharded
