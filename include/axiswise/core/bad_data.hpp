// Faults in the data of a call, which only a kernel can see, and how it tells the host.
#pragma once

#include <cstdint>

#include "axiswise/core/portable.hpp"

namespace axiswise::detail {

/// What is wrong with a row. src/api/bad_data.cpp has the wording of each.
enum class data_fault : std::uint8_t {
  none,
  temperature,
  top_k,
  top_p,
  uniform,
  offset_outside,
  offset_falls,
  length_outside,
  index_outside  ///< its "row" is the index's own position along the axis
};

/// It fits one word, so that reports from many threads replace each other whole. The word 0 means none.
struct bad_data_report {
  std::uint8_t call = 0;  ///< the runtime's number for the call's name
  data_fault fault = data_fault::none;
  std::int64_t row = 0;  ///< below 2^48

  [[nodiscard]] AXISWISE_HOST_DEVICE std::uint64_t to_word() const {
    return static_cast<std::uint64_t>(row) << 16 | std::uint64_t{call} << 8 | static_cast<std::uint8_t>(fault);
  }

  static bad_data_report from_word(std::uint64_t word) {
    return {static_cast<std::uint8_t>(word >> 8), static_cast<data_fault>(word & 0xff),
            static_cast<std::int64_t>(word >> 16)};
  }
};

/// A kernel's way to its GPU's record of bad data, which the next `synchronize` or `to_vector` throws.
class bad_data_reporter {
 public:
  /// For a sizing job, which launches nothing.
  bad_data_reporter() = default;
  bad_data_reporter(std::uint64_t* record, std::uint8_t call) : record_(record), call_(call) {}

  /// Any thread may call it; of several reports, one is kept. The record is in host memory, where CUDA promises that
  /// an aligned 8-byte store arrives whole, but not that atomics work.
  AXISWISE_HOST_DEVICE void report(data_fault fault, std::int64_t row) const {
    *static_cast<volatile std::uint64_t*>(record_) = bad_data_report{call_, fault, row}.to_word();
  }

 private:
  std::uint64_t* record_ = nullptr;
  std::uint8_t call_ = 0;
};

}  // namespace axiswise::detail
