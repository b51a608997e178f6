// 100,000 calls of changing sizes, in stretches. A leak grows in every stretch, and the loading of a kernel or a new
// peak in only a few, so the test judges the median.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <functional>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/fixture.hpp"
#include "harness/sizes.hpp"
#include "stress/gpu_memory.hpp"

namespace axiswise::test {
namespace {

constexpr int calls_per_round = 12;
constexpr int stretches = 11;
constexpr int rounds_per_stretch = 100000 / calls_per_round / stretches + 1;

std::int64_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

std::int64_t resident_bytes() {
  std::int64_t all_pages = 0;
  std::int64_t resident_pages = 0;
  require(static_cast<bool>(std::ifstream("/proc/self/statm") >> all_pages >> resident_pages), "no /proc/self/statm");
  return resident_pages * sysconf(_SC_PAGESIZE);
}

struct gauge {
  const char* name;
  std::function<std::int64_t()> read;
  std::int64_t noise;  ///< in a stretch; the heap's is less than one smallest block a round
};

class growth : public case_test {
 protected:
  void expect_none(location where, std::int64_t most_items, std::vector<gauge> gauges) {
    gauges.insert(gauges.end(), {{"heap", heap_bytes, 16 << 10}, {"resident", resident_bytes, 1 << 20}});
    std::vector<float> fractions(4 * most_items);
    for (float& fraction : fractions) fraction = static_cast<float>(random.below(1000)) / 1000;
    const auto items = tensor<float>::from(fractions, {fractions.size()}, where);

    std::vector<std::vector<std::int64_t>> steps(gauges.size(), std::vector<std::int64_t>(stretches));
    for (int stretch = 0; stretch < stretches; ++stretch) {
      for (std::size_t i = 0; i < gauges.size(); ++i) steps[i][stretch] = -gauges[i].read();
      for (int round = 0; round < rounds_per_stretch; ++round) call_everything(items, most_items, round == 0);
      if (where == location::cuda) synchronize();
      for (std::size_t i = 0; i < gauges.size(); ++i) steps[i][stretch] += gauges[i].read();
    }
    for (std::size_t i = 0; i < gauges.size(); ++i) {
      std::printf("%-14s grew by %s bytes\n", gauges[i].name, testing::PrintToString(steps[i]).c_str());
      std::ranges::sort(steps[i]);
      EXPECT_LE(steps[i][stretches / 2], gauges[i].noise) << gauges[i].name;
    }
  }

 private:
  void call_everything(const tensor<float>& items, std::int64_t most_items, bool checks) {
    using enum backend;
    const std::int64_t rows = any_length(64, random);
    const std::int64_t length = any_length(most_items / rows, random);
    const location where = items.location();
    const context ctx{.backend = where == location::host ? host : random.pick({native, prefer_thrust, mergesort})};
    const auto flat = items.slice(0, 0, rows * length);
    const auto x = flat.reshape({rows, length});

    auto [values, indices] = sort_with_indices(x, {}, ctx);
    auto y = inclusive_scan(x, {}, ctx);
    scatter(y, indices, values, y, {}, ctx);
    if (checks) require(y.to_vector() == x.to_vector(), "scattering a sort by its indices does not undo it");
    gather(x, indices, y, {}, ctx);
    searchsorted(values, x, indices, {}, ctx);
    tensor<std::int32_t> counts({rows}, where);
    nonzero(x, indices, counts, {}, ctx);
    sort(x, y, {.lengths = counts}, ctx);
    sample(x, items.slice(0, 0, rows), counts, {.top_p = 0.9F}, ctx);
    unique(flat, y.reshape({-1}), counts.slice(0, 0, 1), {}, ctx);
    auto top = topk(x, any_length(std::min<std::int64_t>(length, 16), random), {}, ctx);
    nms(items.slice(0, 0, 4 * x.size()).reshape({rows, length, 4}), x, top.indices, counts, {}, ctx);
    require(refuses(errc::invalid_argument, "topk", [&] { (void)topk(x, length + 1, {}, ctx); }), "k was too large");
  }
};

TEST_F(growth, none_on_the_host) { expect_none(location::host, 1024, {}); }

TEST_F(growth, none_on_the_gpu) {
  require_gpu();
  if (IsSkipped() || HasFailure()) return;
  expect_none(location::cuda, 100000,
              {{"pool, reserved", [] { return pool_bytes(cudaMemPoolAttrReservedMemCurrent); }, 0},
               {"GPU", gpu_bytes_in_use, 0}});
  EXPECT_EQ(pool_bytes(cudaMemPoolAttrUsedMemCurrent), 0);
  release_cached_memory();
  EXPECT_EQ(pool_bytes(cudaMemPoolAttrReservedMemCurrent), 0);
}

}  // namespace
}  // namespace axiswise::test
