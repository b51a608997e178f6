#include "api/bad_data.hpp"

#include <string>

#include "api/errors.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail {
namespace {

std::string describe(data_fault fault, std::int64_t row) {
  const std::string item = "[" + std::to_string(row) + "]";
  switch (fault) {
    case data_fault::temperature:
      return "temperature" + item + " is negative or not finite";
    case data_fault::top_k:
      return "top_k" + item + " is negative";
    case data_fault::top_p:
      return "top_p" + item + " is outside (0, 1]";
    case data_fault::uniform:
      return "uniforms" + item + " is outside [0, 1)";
    case data_fault::offset_outside:
      return "offsets" + item + " is negative or beyond the tensor's end";
    case data_fault::offset_falls:
      return "offsets" + item + " is less than the offset before it";
    case data_fault::length_outside:
      return "lengths" + item + " is negative or longer than the axis";
    case data_fault::index_outside:
      return "the index at position " + std::to_string(row) + " along the axis is out of range";
    case data_fault::none:
      break;
  }
  return "bad data in row " + std::to_string(row);
}

}  // namespace

void fail_for_bad_data(data_fault fault, std::int64_t row) { fail(errc::invalid_data, describe(fault, row)); }

bad_data_reporter reporter_for(const char* call, const gpu_job& job) {
  return job.sizing() ? bad_data_reporter() : runtime::reporter_for(call);
}

void check_no_bad_data_reported() {
  if (const auto reported = runtime::take_reported_fault()) {
    fail(errc::invalid_data, "an earlier call had bad data: ", reported->call, ": ",
         describe(reported->fault, reported->row));
  }
}

}  // namespace axiswise::detail
