// What a thread's calls do differently under `explain`, inside a compound call, and in tests.
#include <utility>

#include "runtime/runtime.hpp"

namespace axiswise::detail {
namespace {

thread_local const gpu_description* described_gpu = nullptr;
thread_local planning_scope* innermost_planning = nullptr;
thread_local int open_compound_scopes = 0;

}  // namespace

scoped_gpu_description::scoped_gpu_description(const gpu_description& gpu)
    : gpu_(gpu), outer_(std::exchange(described_gpu, &gpu_)) {}

scoped_gpu_description::~scoped_gpu_description() { described_gpu = outer_; }

bool scoped_gpu_description::is_in_use() { return described_gpu != nullptr; }

gpu_description current_gpu_description() {
  return described_gpu != nullptr ? *described_gpu : runtime::describe_gpu();
}

planning_scope::planning_scope() : outer_(std::exchange(innermost_planning, this)) {}

planning_scope::~planning_scope() { innermost_planning = outer_; }

planning_scope* planning_scope::innermost() { return innermost_planning; }

compound_scope::compound_scope() { ++open_compound_scopes; }

compound_scope::~compound_scope() { --open_compound_scopes; }

bool compound_scope::is_open() { return open_compound_scopes != 0; }

}  // namespace axiswise::detail
