// One decoding step of a language model, captured in a CUDA graph and replayed on new logits: it samples a token for
// each request, with the request's own settings, and lists the likeliest alternatives. Every replay is checked.
#include <cuda_runtime.h>

#include <algorithm>
#include <axiswise/axiswise.hpp>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace ax = axiswise;

namespace {

constexpr std::int64_t requests = 4;
constexpr std::int64_t vocabulary = 50257;
constexpr std::int64_t alternatives = 5;
constexpr int steps = 8;

/// What CTest is told to show as skipped.
constexpr int no_gpu_status = 77;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// One step's input, on the host.
struct batch {
  std::vector<float> logits = std::vector<float>(requests * vocabulary);
  std::vector<float> uniforms = std::vector<float>(requests);
  std::vector<float> temperature{0, 0.7F, 1, 1.2F};
  std::vector<std::int64_t> top_k{0, 40, 0, 1000};
  std::vector<float> top_p{1, 1, 0.9F, 0.95F};
};

/// Stands in for the model.
void draw_inputs(batch& next, std::mt19937& generator) {
  std::normal_distribution<float> normal(0, 3);
  for (float& logit : next.logits) logit = normal(generator);
  for (float& uniform : next.uniforms) uniform = static_cast<float>(generator() >> 8) * 0x1p-24F;
}

/// A graph holds addresses, so its tensors live as long as it does. What is in them may change between replays.
class decoder {
 public:
  explicit decoder(cudaStream_t stream) : ctx_{.stream = stream} {
    // With a workspace the graph has no allocation nodes.
    const std::size_t bytes = ax::explain([&] { queue_step(); }).workspace_bytes;
    workspace_ = on_gpu<std::uint8_t>({bytes});
    ctx_.workspace = {workspace_.data(), bytes};

    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queue_step();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&step_, graph, 0));
    check(cudaGraphDestroy(graph));
  }

  decoder(const decoder&) = delete;
  decoder& operator=(const decoder&) = delete;
  ~decoder() { cudaGraphExecDestroy(step_); }

  void run(const batch& next) {
    upload(next.logits, logits_);
    upload(next.uniforms, uniforms_);
    upload(next.temperature, temperature_);
    upload(next.top_k, top_k_);
    upload(next.top_p, top_p_);
    check(cudaGraphLaunch(step_, ctx_.stream));
  }

  // These wait for the step, and throw if a setting or a uniform was out of range.
  [[nodiscard]] std::vector<std::int64_t> tokens() const { return tokens_.to_vector(); }
  [[nodiscard]] std::vector<std::int64_t> likeliest() const { return likeliest_.to_vector(); }

 private:
  void queue_step() {
    ax::sample(logits_, uniforms_, tokens_, {.temperature = temperature_, .top_k = top_k_, .top_p = top_p_}, ctx_);
    ax::topk(logits_, alternatives, /*values=*/{}, likeliest_, {}, ctx_);
  }

  template <class T>
  [[nodiscard]] ax::tensor<T> on_gpu(const ax::dims& shape) const {
    return ax::tensor<T>(shape, ax::location::cuda, ctx_);
  }

  template <class T>
  void upload(const std::vector<T>& from, ax::tensor<T>& to) const {
    check(cudaMemcpyAsync(to.data(), from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice, ctx_.stream));
  }

  ax::context ctx_;
  ax::tensor<float> logits_ = on_gpu<float>({requests, vocabulary});
  ax::tensor<float> uniforms_ = on_gpu<float>({requests});
  ax::tensor<float> temperature_ = on_gpu<float>({requests});
  ax::tensor<std::int64_t> top_k_ = on_gpu<std::int64_t>({requests});
  ax::tensor<float> top_p_ = on_gpu<float>({requests});
  ax::tensor<std::int64_t> tokens_ = on_gpu<std::int64_t>({requests});
  ax::tensor<std::int64_t> likeliest_ = on_gpu<std::int64_t>({requests, alternatives});
  ax::tensor<std::uint8_t> workspace_;
  cudaGraphExec_t step_ = nullptr;
};

/// Whether a request's results agree with a stable sort and a softmax in double. A uniform or a top_p within rounding
/// of a boundary may fall on either side of it.
bool is_right(const batch& given, std::int64_t request, std::int64_t token, const std::int64_t* likeliest) {
  const float* logits = given.logits.data() + request * vocabulary;
  std::vector<std::int64_t> order(vocabulary);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) { return logits[a] > logits[b]; });
  if (!std::equal(likeliest, likeliest + alternatives, order.begin())) return false;
  if (given.temperature[request] == 0) return token == order[0];

  if (given.top_k[request] != 0) order.resize(given.top_k[request]);
  const auto mass = [&](std::int64_t i) {
    return std::exp((double{logits[i]} - logits[order[0]]) / given.temperature[request]);
  };
  double total = 0;
  for (const std::int64_t i : order) total += mass(i);
  const double target = total * given.top_p[request];
  const double slack = total * 4e-6;

  double kept = 0;
  double before = 0;
  double own = 0;
  for (const std::int64_t i : order) {
    kept += mass(i);
    if (i <= token) (i == token ? own : before) += mass(i);
    const double point = given.uniforms[request] * kept;
    if (kept >= target - slack && own > 0 && before - slack <= point && point < before + own + slack) return true;
    if (kept >= target + slack) break;
  }
  return false;
}

bool decode(cudaStream_t stream) {
  decoder captured(stream);
  std::mt19937 generator(1);
  batch next;
  bool all_right = true;
  for (int step = 0; step < steps; ++step) {
    draw_inputs(next, generator);
    captured.run(next);
    const std::vector<std::int64_t> tokens = captured.tokens();
    const std::vector<std::int64_t> likeliest = captured.likeliest();

    bool right = true;
    std::printf("step %d:", step);
    for (std::int64_t request = 0; request < requests; ++request) {
      std::printf(" %6ld", tokens[request]);
      right &= is_right(next, request, tokens[request], &likeliest[request * alternatives]);
    }
    std::printf("  %s\n", right ? "right" : "WRONG");
    all_right &= right;
    // Requests come and go, so settings change too.
    std::rotate(next.temperature.begin(), next.temperature.begin() + 1, next.temperature.end());
  }
  return all_right;
}

}  // namespace

int main() {
  if (ax::default_location() != ax::location::cuda) {
    std::puts("This example needs a GPU, and there is no usable one.");
    return no_gpu_status;
  }
  try {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    const bool right = decode(stream);
    check(cudaStreamDestroy(stream));
    return right ? 0 : 1;
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    return 1;
  }
}
