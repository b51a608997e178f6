#include <memory>
#include <string>

#include "axiswise/detail/device/for_each.cuh"
#include "axiswise/detail/scan/single_pass_scan.cuh"
#include "distributed/processor.hpp"
#include "runtime/cuda/device.hpp"

// Release builds need the assertion below too.
#undef NDEBUG
#include <cassert>

namespace axiswise::detail::sharded {
namespace {

/// A collective cannot be called off, and with unequal sizes it would hang or corrupt the communicator.
struct check_headers_or_stop {
  check_headers check;

  AXISWISE_DEVICE void operator()(std::int64_t rank) const {
    assert(check.will_match(rank) &&
           "axiswise::distributed: the ranks differ in k, op, type or batch shape, or one failed in a capture");
    check(rank);
  }
};

check_headers_or_stop as_run_on_gpu(const check_headers& check) { return {check}; }

template <class Visit>
Visit as_run_on_gpu(const Visit& visit) {
  return visit;
}

using runtime::device_scope;
using runtime::relaxed_capture_scope;
using runtime::succeeded;

int current_gpu() {
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "find the current GPU");
  return ordinal;
}

void wait_for(cudaStream_t stream) {
  const relaxed_capture_scope relaxed;
  check_cuda(cudaStreamSynchronize(stream), "finish the stream's work");
}

void queue_product_scan(const scan_problem& problem, gpu_job& job) {
  single_pass_scan(problem, {scaled_one, scaled_one}, scaled_product_op{}, no_conversion{}, job);
}

class on_gpu final : public processor {
 public:
  on_gpu(int ordinal, std::size_t reserve_bytes) : ordinal_(ordinal) {
    const device_scope device(ordinal);
    const relaxed_capture_scope relaxed;
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    spare_stream_.reset(stream);
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    probe_.reset(event);
    reserve_ = tensor<std::uint8_t>({reserve_bytes}, location::cuda, {stream});
    wait_for(stream);
  }

  [[nodiscard]] location where() const override { return location::cuda; }

  void check_is_current() const override {
    if (const int current = current_gpu(); current != ordinal_) {
      throw error(errc::invalid_argument, "the communicator is for GPU " + std::to_string(ordinal_) +
                                              ", but the current GPU is " + std::to_string(current));
    }
  }

  [[nodiscard]] bool is_captured(cudaStream_t stream) const override {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return succeeded(cudaStreamIsCapturing(stream, &status)) && status != cudaStreamCaptureStatusNone;
  }

  // Not by `data()`: the host has waited for all work on it, so its free need wait for none.
  [[nodiscard]] std::byte* reserve() override { return rows_along(reserve_, 0).data; }

  void run(const step& next, const compound_resources& resources) override {
    with_visitor(next,
                 [&](const auto& visit) { for_each_number(*resources.job, visit.count(), as_run_on_gpu(visit)); });
  }

  [[nodiscard]] std::size_t product_scratch_bytes(const scan_problem& problem) const override {
    gpu_job sizing({"", backend::native, gpu_to_plan_for()}, /*covers_smaller=*/true);
    queue_product_scan(problem, sizing);
    return sizing.scratch_bytes();
  }

  void scan_products(const scan_problem& problem, void* scratch, const compound_resources& resources) override {
    gpu_job job(resources.job->request(), resources.job->stream(), scratch);
    queue_product_scan(problem, job);
  }

  void clear(void* data, std::size_t bytes, cudaStream_t stream) override {
    check_cuda(cudaMemsetAsync(data, 0, bytes, stream), "clear memory on the GPU");
  }

  void upload(void* to, const void* from, std::size_t bytes, cudaStream_t stream) override {
    const relaxed_capture_scope relaxed;
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy to the GPU");
  }

  void download(void* to, const void* from, std::size_t bytes, cudaStream_t stream) override {
    const relaxed_capture_scope relaxed;
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copy from the GPU");
    wait_for(stream);
  }

  void with_waitable_stream(cudaStream_t given, const std::function<void(cudaStream_t)>& f) override {
    // CUDA refuses to record an event on another GPU's stream.
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    if (current_gpu() == ordinal_ && succeeded(cudaStreamIsCapturing(given, &status)) &&
        status == cudaStreamCaptureStatusNone && succeeded(cudaEventRecord(probe_.get(), given))) {
      return f(given);
    }
    const device_scope device(ordinal_);
    const relaxed_capture_scope relaxed;
    f(spare_stream_.get());
  }

 private:
  int ordinal_;
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> spare_stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> probe_{nullptr, cudaEventDestroy};
  tensor<std::uint8_t> reserve_;
};

}  // namespace

std::unique_ptr<processor> gpu_processor(int ordinal, std::size_t reserve_bytes) {
  return std::make_unique<on_gpu>(ordinal, reserve_bytes);
}

}  // namespace axiswise::detail::sharded
