// Streams, events and graphs. Every stream is non-blocking, and a graph is the work of one stream.
#include "streams.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "last_error.hpp"

namespace emulator = axiswise::emulator;

struct CUuserObject_st {
  std::shared_ptr<void> held;
};

struct CUgraph_st {
  unsigned long long capture = 0;
  std::vector<emulator::work> nodes = {};
  std::vector<std::shared_ptr<void>> held = {};
};

struct CUgraphExec_st {
  std::shared_ptr<const CUgraph_st> graph;
};

namespace {

std::atomic<unsigned long long> next_id{1};
std::atomic<std::size_t> event_count{0};

/// What outlives a stream's handle.
struct work_queue {
  unsigned long long id = next_id++;
  std::deque<emulator::work> waiting;
  std::size_t done = 0;
  std::unique_ptr<CUgraph_st> capture;
};

struct all_queues {
  std::recursive_mutex mutex;
  std::vector<std::shared_ptr<work_queue>> busy;
  std::shared_ptr<work_queue> legacy = std::make_shared<work_queue>();
};

all_queues& queues() {
  static auto* const all = new all_queues;  // never destroyed: static tensors may outlive it
  return *all;
}

using queues_lock = std::lock_guard<std::recursive_mutex>;

}  // namespace

struct CUstream_st {
  std::shared_ptr<work_queue> queue = std::make_shared<work_queue>();
};

struct CUevent_st {
  std::shared_ptr<work_queue> queue;
  std::size_t position = 0;
  unsigned long long capture = 0;
};

namespace {

const std::shared_ptr<work_queue>& queue_of(cudaStream_t stream) {
  static thread_local const CUstream_st per_thread;
  if (stream == nullptr || stream == cudaStreamLegacy) return queues().legacy;
  return stream == cudaStreamPerThread ? per_thread.queue : stream->queue;
}

cudaError_t run_until(const std::shared_ptr<work_queue>& queue, std::size_t position) {
  const queues_lock lock(queues().mutex);
  cudaError_t status = cudaSuccess;
  while (queue->done < position) {
    const emulator::work next = std::move(queue->waiting.front());
    queue->waiting.pop_front();
    ++queue->done;
    if (const cudaError_t result = next(); result != cudaSuccess) status = result;
  }
  auto& busy = queues().busy;
  if (queue->waiting.empty()) busy.erase(std::remove(busy.begin(), busy.end(), queue), busy.end());
  return status;
}

std::size_t end_of(const work_queue& queue) { return queue.done + queue.waiting.size(); }

cudaError_t put_off(const std::shared_ptr<work_queue>& queue, emulator::work next) {
  const queues_lock lock(queues().mutex);
  if (queue->waiting.empty()) queues().busy.push_back(queue);
  queue->waiting.push_back(std::move(next));
  return cudaSuccess;
}

cudaError_t refuse_in_capture() { return emulator::report(cudaErrorStreamCaptureUnsupported, "not during a capture"); }

}  // namespace

cudaError_t emulator::enqueue(cudaStream_t stream, work next) {
  {
    const queues_lock lock(queues().mutex);
    const auto& queue = queue_of(stream);
    if (queue->capture) {
      queue->capture->nodes.push_back(std::move(next));
      return cudaSuccess;
    }
    if (!queue->waiting.empty()) return put_off(queue, std::move(next));
  }
  return next();
}

bool emulator::is_captured(cudaStream_t stream) { return queue_of(stream)->capture != nullptr; }

cudaError_t emulator::finish_all_streams() {
  const queues_lock lock(queues().mutex);
  cudaError_t status = cudaSuccess;
  while (!queues().busy.empty()) {
    const auto queue = queues().busy.back();
    if (const cudaError_t result = run_until(queue, end_of(*queue)); result != cudaSuccess) status = result;
  }
  return status;
}

std::size_t emulator::live_events() { return event_count; }

cudaError_t cudaDeviceSynchronize() { return emulator::finish_all_streams(); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const queues_lock lock(queues().mutex);
  const auto queue = queue_of(stream);
  return queue->capture ? refuse_in_capture() : run_until(queue, end_of(*queue));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const queues_lock lock(queues().mutex);
  return queue_of(stream)->waiting.empty() ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  if (emulator::is_captured(stream)) return refuse_in_capture();
  *id = queue_of(stream)->id;
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* argument) {
  return put_off(queue_of(stream), [=] {
    function(argument);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  const queues_lock lock(queues().mutex);
  const auto& queue = queue_of(stream);
  if (event->capture != (queue->capture ? queue->capture->capture : 0)) {
    return emulator::report(cudaErrorStreamCaptureIsolation, "a wait across the edge of a capture");
  }
  if (queue->capture || cudaEventQuery(event) == cudaSuccess) return cudaSuccess;
  return put_off(queue, [awaited = *event] { return run_until(awaited.queue, awaited.position); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = new CUevent_st;
  ++event_count;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  --event_count;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const queues_lock lock(queues().mutex);
  const auto& queue = queue_of(stream);
  *event = {queue, end_of(*queue), queue->capture ? queue->capture->capture : 0};
  return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const queues_lock lock(queues().mutex);
  if (event->capture != 0) return refuse_in_capture();
  return !event->queue || event->queue->done >= event->position ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (event->capture != 0) return refuse_in_capture();
  return event->queue ? run_until(event->queue, event->position) : cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  if (queue_of(stream) == queues().legacy) return refuse_in_capture();
  queue_of(stream)->capture = std::make_unique<CUgraph_st>(CUgraph_st{next_id++});
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = queue_of(stream)->capture.release();
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph) {
  *graph = queue_of(stream)->capture.get();
  if (*graph != nullptr) *id = (*graph)->capture;
  return cudaStreamIsCapturing(stream, status);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = emulator::is_captured(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long) {
  *executable = new CUgraphExec_st{std::make_shared<CUgraph_st>(*graph)};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return emulator::enqueue(stream, [graph = executable->graph] {
    for (const emulator::work& node : graph->nodes) {
      if (const cudaError_t status = node(); status != cudaSuccess) return status;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* held, cudaHostFn_t destroy, unsigned, unsigned) {
  *object = new CUuserObject_st{{held, destroy}};
  return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned) {
  delete object;
  return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned) {
  graph->held.push_back(object->held);
  return cudaUserObjectRelease(object, count);
}
