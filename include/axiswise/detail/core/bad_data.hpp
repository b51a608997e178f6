// Faults in the data of a call, which only a kernel can see, and how it tells the host.
#pragma once

#include <cstdint>

#include "axiswise/detail/core/portable.hpp"

namespace axiswise::detail {

/// What is wrong with a row. src/tensor/bad_data.cpp has the wording of each.
enum class data_fault : std::uint8_t {
  none,
  temperature,
  top_k,
  top_p,
  min_p,
  uniform,
  offset_negative,
  offset_beyond,
  offset_falls,
  length_negative,
  length_beyond,
  index_outside,  ///< its "row" is the index's own position along the axis
  start_negative,
  window_beyond,
  id_beyond,  ///< its "row" is the id's position
  // Of a call across ranks. The "row" of the first two is a rank, and that of the last the length of the whole axis.
  rank_failed,
  rank_differs,
  k_beyond_ranks,
};

/// It fits one word, so that reports from many threads replace each other whole. The word 0 means none.
struct bad_data_report {
  static constexpr std::int64_t max_row = (std::int64_t{1} << 37) - 1;

  data_fault fault = data_fault::none;
  std::uint8_t call = 0;         ///< the runtime's number for the call's name, below 64
  std::uint16_t stream_tag = 0;  ///< tells apart the streams that share a record
  std::int64_t row = 0;

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t to_word() const {
    return static_cast<std::uint64_t>(lesser(row, +max_row)) << 27 | std::uint64_t{stream_tag} << 11 |
           std::uint64_t{call} << 5 | static_cast<std::uint8_t>(fault);
  }

  AXISWISE_HOST_DEVICE static bad_data_report from_word(std::uint64_t word) {
    return {static_cast<data_fault>(word & 31), static_cast<std::uint8_t>(word >> 5 & 63),
            static_cast<std::uint16_t>(word >> 11), static_cast<std::int64_t>(word >> 27)};
  }
};

/// A stream's unheard fault. It is in host memory, where CUDA promises that an aligned 8-byte store arrives whole, but
/// not that atomics work.
struct bad_data_record {
  std::uint64_t report;
  std::int64_t value;  ///< of an offset, a length or a start
};

/// A kernel's way to the context's `status`, or else to its stream's record, which a later call there throws.
class bad_data_reporter {
 public:
  /// For a sizing job, which launches nothing.
  bad_data_reporter() = default;
  explicit bad_data_reporter(std::int32_t* status) : flag_(status) {}
  /// `any_reported` is set with every report, and spares programs without faults a look at their records.
  bad_data_reporter(bad_data_record* record, std::int32_t* any_reported, std::uint8_t call, std::uint16_t stream_tag)
      : record_(record), flag_(any_reported), call_(call), stream_tag_(stream_tag) {}

  /// Any thread may call it; of several reports, one is kept.
  AXISWISE_HOST_DEVICE void report(data_fault fault, std::int64_t row) const {
    *flag_ = 1;
    if (record_ != nullptr) record_->report = bad_data_report{fault, call_, stream_tag_, row}.to_word();
  }

  /// For one thread of a call. The host may be reading an earlier report's value, so that report stays.
  AXISWISE_HOST_DEVICE void report(data_fault fault, std::int64_t row, std::int64_t value) const {
    if (record_ != nullptr) {
      const std::uint64_t earlier = record_->report;
      if (earlier != 0 && bad_data_report::from_word(earlier).stream_tag == stream_tag_) return;
      record_->value = value;
#ifdef __CUDA_ARCH__
      __threadfence_system();
#endif
    }
    report(fault, row);
  }

 private:
  volatile bad_data_record* record_ = nullptr;
  volatile std::int32_t* flag_ = nullptr;
  std::uint8_t call_ = 0;
  std::uint16_t stream_tag_ = 0;
};

}  // namespace axiswise::detail
