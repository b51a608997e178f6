// Calls from many threads that compete with each other and with a stranger's kernel, so that their blocks start late,
// and few at a time.
#include <atomic>
#include <cstdint>
#include <future>
#include <iterator>

#include "gpu/stream.hpp"
#include "harness/concurrent.hpp"
#include "harness/fixture.hpp"
#include "harness/operations.hpp"
#include "stress/occupy.hpp"

namespace axiswise::test {
namespace {

/// Keeps the GPU full, or nearly, while it lives. Each kernel is short, because CUDA may wait for all that are running
/// before it loads another.
class competitor {
 public:
  ~competitor() { stopping_ = true; }

  /// Returns how many kernels ran.
  int stop() {
    stopping_ = true;
    return kernels_.get();
  }

 private:
  int compete() {
    constexpr int spare_multiprocessors[] = {1, 0, 1, 2, 1, 8};
    const auto stream = make_stream();
    int kernels = 0;
    for (; !stopping_; ++kernels) {
      occupy_gpu(spare_multiprocessors[kernels % std::size(spare_multiprocessors)], stream.get());
      check_cuda(cudaStreamSynchronize(stream.get()), "finish the competing kernel");
    }
    return kernels;
  }

  std::atomic<bool> stopping_ = false;
  std::future<int> kernels_ = std::async(std::launch::async, [this] { return compete(); });
};

class busy_gpu : public gpu_test {
 protected:
  void run_every_operation(int thread) {
    using enum backend;
    constexpr backend backends[] = {automatic, thrust, native, mergesort};
    const auto stream = make_stream();
    const site place{location::cuda, stream.get()};
    std::int64_t number = std::int64_t{1000} * thread;
    for (const extents& size : {rows_of(300, 100), rows_of(3, 20001), rows_of(1, long_row)}) {
      for (std::size_t i = 0; i < all_operations().size(); ++i) {
        // Pairs of threads make the same call at about the same time, and the pairs different ones.
        const operation& which = all_operations()[(i + thread / 2) % all_operations().size()];
        const target requested{location::cuda, which.request_for(backends[thread / 2 % std::size(backends)])};
        const any_case tested = which.plain(size.rows(), size.length());
        check_case(number++, to_string(requested) + ": " + tested.description(), [&](std::uint64_t seed) {
          random_source data(seed);
          const auto prepared = tested.prepare(place, data);
          for (int repeat = 0; repeat < 3; ++repeat) run(*prepared, requested.requested, scratch_source::pool, seed);
        });
      }
    }
  }
};

TEST_F(busy_gpu, every_operation_from_8_threads_on_8_streams) {
  competitor stranger;
  on_threads(8, [&](int thread) { run_every_operation(thread); });
  EXPECT_GT(stranger.stop(), 0);
  EXPECT_NO_THROW(synchronize());
}

}  // namespace
}  // namespace axiswise::test
