// Everything runs on the default stream, as a call with default settings does.
#include <cuda_runtime.h>

#include <algorithm>
#include <map>
#include <type_traits>

#include "gpu/comparator_sort.hpp"
#include "gpu/device_memory.cuh"
#include "gpu/peers.cuh"
#include "machine.hpp"

namespace axiswise::bench {
namespace {

#ifdef AXISWISE_BENCH_HAS_NEWER_CUB
constexpr bool has_newer_cub = true;
#else
constexpr bool has_newer_cub = false;
#endif
#ifdef AXISWISE_BENCH_HAS_FLASHINFER
constexpr bool has_flashinfer = true;
#else
constexpr bool has_flashinfer = false;
#endif

constexpr int task_threads = 128;
constexpr int task_blocks_per_multiprocessor = 32;

template <class Task>
__global__ void __launch_bounds__(task_threads) sum_over(Task each, std::int64_t count, unsigned long long* total) {
  unsigned long long sum = 0;
  const std::int64_t step = std::int64_t{gridDim.x} * task_threads;
  for (std::int64_t i = std::int64_t{blockIdx.x} * task_threads + threadIdx.x; i < count; i += step) sum += each(i);
  if (sum != 0) atomicAdd(total, sum);
}

using event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, cudaError_t (*)(cudaEvent_t)>;

event make_event() {
  cudaEvent_t made = nullptr;
  check_cuda(cudaEventCreate(&made), "create an event");
  return {made, cudaEventDestroy};
}

cudaDeviceProp current_properties() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "find the current GPU");
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, device), "read the GPU's properties");
  return properties;
}

class gpu_machine final : public machine {
 public:
  [[nodiscard]] location where() const override { return location::cuda; }

  [[nodiscard]] std::string description() const override {
    return std::string(properties_.name) + ", CUDA " + std::to_string(CUDART_VERSION / 1000) + "." +
           std::to_string(CUDART_VERSION % 1000 / 10);
  }

  std::byte* buffer(slot which, std::size_t bytes) override {
    sized_memory& held = held_->buffers[which];
    if (held.memory == nullptr || held.bytes < bytes) {
      // Rounded up, so that a sweep of rising sizes seldom allocates.
      constexpr std::size_t granule = std::size_t{64} << 20;
      check_cuda(cudaDeviceSynchronize(), "finish the work that uses a buffer");
      held.memory.reset();
      held.bytes = (bytes / granule + 1) * granule;
      held.memory = allocate_on_device(held.bytes);
    }
    return held.memory.get();
  }

  void fill(void* data, unsigned char byte, std::size_t bytes) override {
    check_cuda(cudaMemsetAsync(data, byte, bytes), "fill a buffer");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault), "copy a buffer");
  }

  std::uint64_t run(const task& work) override {
    unsigned long long sum = 0;
    fill(held_->total.get(), 0, sizeof(sum));
    std::visit([this](const auto& each) { launch(each); }, work);
    check_cuda(cudaMemcpy(&sum, held_->total.get(), sizeof(sum), cudaMemcpyDeviceToHost), "make or check the data");
    return sum;
  }

  /// The flush also keeps the GPU busy while the host queues the call, so the events see little of the host's time.
  double seconds_for(const std::function<void()>& call) override {
    fill(held_->flush.get(), 0, flush_bytes_);
    check_cuda(cudaEventRecord(held_->start.get()), "record an event");
    call();
    check_cuda(cudaEventRecord(held_->stop.get()), "record an event");
    check_cuda(cudaEventSynchronize(held_->stop.get()), "finish the timed call");
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, held_->start.get(), held_->stop.get()), "read the events");
    return milliseconds / 1e3;
  }

  /// A fault in a kernel ruins the context, and all that was made in it.
  bool recover() override {
    const bool is_sound = cudaDeviceSynchronize() == cudaSuccess;
    cudaGetLastError();
    if (is_sound && held_ != nullptr) return true;
    held_.reset();
    check_cuda(cudaDeviceReset(), "start a new context after a kernel's fault");
    held_ = std::make_unique<resources>(flush_bytes_);
    return false;
  }

  std::vector<peer> peers_for(const peer_job& job) override {
    std::vector<peer> peers;
    std::visit([this, &peers](const auto& operands) { add_peers(operands, peers); }, job);
    return peers;
  }

  comparator_calls comparator_sorts(const sort_operands& sort, const workload& work) override {
    comparator_calls calls{comparator_sort_call(sort, work), {}};
    if (suits_peers(sort.layout)) add_cub_merge_sort(sort, *this, calls.peers);
    return calls;
  }

 private:
  struct sized_memory {
    device_memory memory;
    std::size_t bytes = 0;
  };

  struct resources {
    explicit resources(std::size_t flush_bytes) : flush(allocate_on_device(flush_bytes)) {}

    device_memory flush;
    device_memory total = allocate_on_device(sizeof(unsigned long long));
    event start = make_event();
    event stop = make_event();
    std::map<slot, sized_memory> buffers;
  };

  void add_peers(const sort_operands& sort, std::vector<peer>& peers) {
    if (!suits_peers(sort.layout)) return;
    add_cub_radix_sort(sort, *this, peers);
    add_cub_segmented_sort(sort, *this, peers);
    add_cub_segmented_radix_sort(sort, *this, peers);
    add_cub_row_sorts(sort, peers);
    add_cub_flat_rows_sort(sort, *this, peers);
    add_thrust_sort(sort, *this, peers);
  }

  void add_peers(const scan_operands& scan, std::vector<peer>& peers) {
    if (!suits_peers(scan.layout)) return;
    add_cub_scan(scan, *this, peers);
    add_cub_row_scan(scan, peers);
    add_thrust_scan(scan, peers);
  }

  void add_peers(const reduce_operands& reduce, std::vector<peer>& peers) {
    if (!suits_peers(reduce.layout)) return;
    add_cub_reduce(reduce, *this, peers);
    if constexpr (has_newer_cub) add_cub_row_reduce(reduce, *this, peers);
  }

  void add_peers(const recurrence_operands& recurrence, std::vector<peer>& peers) {
    if (suits_peers(recurrence.layout)) add_cub_recurrence(recurrence, *this, peers);
  }

  static bool suits_optional_peers(const row_layout& layout, const item_array& keys, const item_array& indices) {
    return suits_peers(layout) && keys.format.type == dtype::f32 && indices.format.type == dtype::i32;
  }

  void add_peers(const topk_operands& topk, std::vector<peer>& peers) {
    if (!suits_optional_peers(topk.layout, topk.keys, topk.indices) || topk.taken_rows != topk.group_rows) return;
    if constexpr (has_newer_cub) add_cub_topk(topk, *this, peers);
    if constexpr (has_flashinfer) add_flashinfer_topk(topk, *this, peers);
  }

  void add_peers(const sample_operands& sample, std::vector<peer>& peers) {
    if (!suits_optional_peers(sample.sorted.layout, sample.sorted.keys, sample.tokens)) return;
    if constexpr (has_flashinfer) add_flashinfer_sampling(sample, *this, peers);
  }

  void add_peers(const gather_operands& gather, std::vector<peer>& peers) { add_thrust_gather(gather, peers); }
  void add_peers(const scatter_operands& scatter, std::vector<peer>& peers) {
    add_atomic_scatter(scatter, *this, peers);
  }
  void add_peers(const nonzero_operands& nonzero, std::vector<peer>& peers) { add_cub_select(nonzero, *this, peers); }
  void add_peers(const unique_operands& unique, std::vector<peer>& peers) { add_cub_unique(unique, *this, peers); }
  void add_peers(const search_operands& search, std::vector<peer>& peers) { add_thrust_search(search, peers); }

  template <class Task>
  void launch(const Task& each) {
    const int most_blocks = properties_.multiProcessorCount * task_blocks_per_multiprocessor;
    const auto blocks =
        static_cast<unsigned>(std::min<std::int64_t>(detail::ceil_div(each.count(), task_threads), most_blocks));
    sum_over<<<blocks, task_threads>>>(each, each.count(), reinterpret_cast<unsigned long long*>(held_->total.get()));
    check_cuda(cudaGetLastError(), "launch a kernel of the benchmark");
  }

  cudaDeviceProp properties_ = current_properties();
  std::size_t flush_bytes_ = std::max(std::size_t{256} << 20, 2 * static_cast<std::size_t>(properties_.l2CacheSize));
  std::unique_ptr<resources> held_ = std::make_unique<resources>(flush_bytes_);
};

}  // namespace

std::unique_ptr<machine> make_gpu_machine() { return std::make_unique<gpu_machine>(); }

}  // namespace axiswise::bench
