// The host or a GPU, as the algorithms see it between two collectives.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "axiswise/detail/core/compound_call.hpp"
#include "distributed/steps.hpp"

namespace axiswise::detail::sharded {

class processor {
 public:
  virtual ~processor() = default;

  [[nodiscard]] virtual location where() const = 0;

  /// Throws unless this thread can queue work for the processor.
  virtual void check_is_current() const = 0;
  [[nodiscard]] virtual bool is_captured(CUstream_st* stream) const = 0;

  /// Memory that was set aside beforehand, for work that the host waits for.
  [[nodiscard]] virtual std::byte* reserve() = 0;

  virtual void run(const step& next, const compound_resources& resources) = 0;

  /// A scan of `scaled_float` products, for which there is no public call.
  [[nodiscard]] virtual std::size_t product_scratch_bytes(const scan_problem& problem) const = 0;
  virtual void scan_products(const scan_problem& problem, void* scratch, const compound_resources& resources) = 0;

  virtual void clear(void* data, std::size_t bytes, CUstream_st* stream) = 0;
  /// `from` must last until the next `download`.
  virtual void upload(void* to, const void* from, std::size_t bytes, CUstream_st* stream) = 0;
  /// Waits for the stream.
  virtual void download(void* to, const void* from, std::size_t bytes, CUstream_st* stream) = 0;

  /// Calls f with a stream that can be waited for: the given one, unless that is captured or another GPU's.
  virtual void with_waitable_stream(CUstream_st* given, const std::function<void(CUstream_st*)>& f) = 0;
};

std::unique_ptr<processor> host_processor(std::size_t reserve_bytes);
std::unique_ptr<processor> gpu_processor(int ordinal, std::size_t reserve_bytes);

}  // namespace axiswise::detail::sharded
