#pragma once

#include <functional>

#include "gpu/stream.hpp"
#include "harness/trial.hpp"

namespace axiswise::test {

/// Captured in the strictest mode, in which any wait for the GPU is an error.
class graph {
 public:
  graph(cudaStream_t stream, const std::function<void()>& calls) : stream_(stream) {
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "begin a capture");
    try {
      calls();
    } catch (...) {
      end_capture();
      cudaGetLastError();
      throw;
    }
    check_cuda(end_capture(), "end the capture");
    cudaGraphExec_t executable = nullptr;
    check_cuda(cudaGraphInstantiate(&executable, graph_.get(), 0), "instantiate the graph");
    executable_.reset(executable);
  }

  void launch() const { check_cuda(cudaGraphLaunch(executable_.get(), stream_), "launch the graph"); }

  [[nodiscard]] cudaGraph_t get() const { return graph_.get(); }

 private:
  cudaError_t end_capture() {
    cudaGraph_t captured = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream_, &captured);
    graph_.reset(captured);
    return status;
  }

  cudaStream_t stream_;
  owned<cudaGraph_t> graph_{nullptr, cudaGraphDestroy};
  owned<cudaGraphExec_t> executable_{nullptr, cudaGraphExecDestroy};
};

/// For a graph of the trial's call. Each replay has new data.
inline void check_replays(const graph& captured, trial& prepared, int replays, random_source& data) {
  for (int replay = 0; replay < replays; ++replay) {
    prepared.generate(data);
    prepared.upload();
    captured.launch();
    prepared.check();
  }
}

}  // namespace axiswise::test
