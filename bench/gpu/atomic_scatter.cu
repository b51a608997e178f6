// A scatter sum by plain atomics. Its float results differ from run to run.
#include "gpu/peers.cuh"

namespace axiswise::bench {
namespace {

constexpr int scatter_threads = 256;

/// Of tensors seen as [outer, axis, inner].
struct scatter_shape {
  unsigned updates;
  unsigned updates_along_axis;
  unsigned positions_along_axis;
  unsigned inner;
  bool broadcast;
};

template <class T, class Index>
__global__ void add_kernel(scatter_shape shape, const Index* indices, const T* updates, T* y) {
  const unsigned i = blockIdx.x * scatter_threads + threadIdx.x;
  if (i >= shape.updates) return;
  const unsigned line = i / shape.inner;
  const unsigned outer = line / shape.updates_along_axis;
  const auto index = static_cast<unsigned>(indices[shape.broadcast ? line - outer * shape.updates_along_axis : i]);
  atomicAdd(y + (outer * shape.positions_along_axis + index) * shape.inner + (i - line * shape.inner), updates[i]);
}

template <class T>
void add_for(const scatter_operands& scatter, machine& on, std::vector<peer>& peers) {
  const index_map& by = scatter.by;
  const scatter_shape shape{static_cast<unsigned>(by.indexed.items()), static_cast<unsigned>(by.indexed.length),
                            static_cast<unsigned>(by.x.length), static_cast<unsigned>(by.x.stride), by.broadcast};
  with_index_type(by.indices, [&](auto zero) {
    const auto* const indices = by.indices.as<decltype(zero)>();
    peers.push_back({library::plain_cuda, "atomics", [scatter, shape, indices, &on] {
                       if (scatter.x.data != scatter.y.data)
                         on.copy(scatter.y.data, scatter.x.data, scatter.x.bytes_for(scatter.by.x.items()));
                       const auto blocks = static_cast<unsigned>(detail::ceil_div(shape.updates, scatter_threads));
                       add_kernel<<<blocks, scatter_threads>>>(shape, indices, scatter.updates.as<T>(),
                                                               scatter.y.as<T>());
                       check_cuda(cudaGetLastError(), "launch the atomics");
                     }});
  });
}

}  // namespace

void add_atomic_scatter(const scatter_operands& scatter, machine& on, std::vector<peer>& peers) {
  const std::int64_t most_items = std::numeric_limits<int>::max();
  if (scatter.op != operation::scatter_sum || scatter.by.x.items() >= most_items ||
      scatter.by.indexed.items() >= most_items)
    return;
  const dtype type = scatter.x.format.type;
  if (type == dtype::f32) add_for<float>(scatter, on, peers);
  if (type == dtype::i32 || type == dtype::u32) add_for<unsigned>(scatter, on, peers);
}

}  // namespace axiswise::bench
