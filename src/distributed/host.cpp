#include <cstring>
#include <vector>

#include "axiswise/detail/scan/custom_host.hpp"
#include "distributed/processor.hpp"
#include "host/parallel.hpp"

namespace axiswise::detail::sharded {
namespace {

class on_host final : public processor {
 public:
  explicit on_host(std::size_t reserve_bytes) : reserve_(reserve_bytes) {}

  [[nodiscard]] location where() const override { return location::host; }
  void check_is_current() const override {}
  [[nodiscard]] bool is_captured(CUstream_st* /*stream*/) const override { return false; }
  [[nodiscard]] std::byte* reserve() override { return reserve_.data(); }

  void run(const step& next, const compound_resources& /*resources*/) override {
    with_visitor(next, [](const auto& visit) {
      constexpr std::int64_t visits_per_thread = 1 << 14;
      const int threads = host::threads_for(visit.count(), visits_per_thread);
      share_among_threads(threads, visit.count(), [&](int /*thread*/, std::int64_t begin, std::int64_t end) {
        for (std::int64_t number = begin; number < end; ++number) visit(number);
      });
    });
  }

  [[nodiscard]] std::size_t product_scratch_bytes(const scan_problem& /*problem*/) const override { return 0; }

  void scan_products(const scan_problem& problem, void* /*scratch*/, const compound_resources& /*resources*/) override {
    custom_scan_on_host(problem, scaled_product_op{}, scaled_one);
  }

  void clear(void* data, std::size_t bytes, CUstream_st* /*stream*/) override { std::memset(data, 0, bytes); }

  void upload(void* to, const void* from, std::size_t bytes, CUstream_st* /*stream*/) override {
    std::memcpy(to, from, bytes);
  }

  void download(void* to, const void* from, std::size_t bytes, CUstream_st* /*stream*/) override {
    std::memcpy(to, from, bytes);
  }

  void with_waitable_stream(CUstream_st* given, const std::function<void(CUstream_st*)>& f) override { f(given); }

 private:
  std::vector<std::byte> reserve_;
};

}  // namespace

std::unique_ptr<processor> host_processor(std::size_t reserve_bytes) {
  return std::make_unique<on_host>(reserve_bytes);
}

}  // namespace axiswise::detail::sharded
