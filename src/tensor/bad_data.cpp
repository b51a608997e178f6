#include "tensor/bad_data.hpp"

#include <string>

#include "runtime/errors.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail {
namespace {

std::string describe(data_fault fault, std::int64_t row, std::int64_t value) {
  const std::string item = "[" + std::to_string(row) + "]";
  const bool is_negative = fault == data_fault::offset_negative || fault == data_fault::length_negative ||
                           fault == data_fault::start_negative;
  const std::string bound = item + " = " + (is_negative ? text_of(value) : text_of(static_cast<std::uint64_t>(value)));
  switch (fault) {
    case data_fault::temperature:
      return "temperature" + item + " is negative or not finite";
    case data_fault::top_k:
      return "top_k" + item + " is below -1";
    case data_fault::top_p:
      return "top_p" + item + " is outside [0, 1]";
    case data_fault::min_p:
      return "min_p" + item + " is outside [0, 1]";
    case data_fault::uniform:
      return "uniforms" + item + " is outside [0, 1]";
    case data_fault::offset_negative:
      return "offsets" + bound + " is negative";
    case data_fault::offset_beyond:
      return "offsets" + bound + " is beyond the tensor's end";
    case data_fault::offset_falls:
      return "offsets" + bound + " is less than the offset before it";
    case data_fault::length_negative:
      return "lengths" + bound + " is negative";
    case data_fault::length_beyond:
      return "lengths" + bound + " is longer than the axis";
    case data_fault::index_outside:
      return "the index at position " + std::to_string(row) + " along the axis is out of range";
    case data_fault::start_negative:
      return "starts" + bound + " is negative";
    case data_fault::window_beyond:
      return "starts" + bound + " puts the window's end beyond the axis";
    case data_fault::id_beyond:
      return "ids" + item + " is past the last group";
    case data_fault::rank_failed:
      return "the call failed on rank " + std::to_string(row);
    case data_fault::rank_differs:
      return "rank " + std::to_string(row) + " has other options, types or shapes than rank 0";
    case data_fault::k_beyond_ranks:
      return "k exceeds the " + std::to_string(row) + " items that all ranks have along the axis";
    case data_fault::none:
      break;
  }
  return "bad data in row " + std::to_string(row);
}

}  // namespace

void fail_for_bad_data(data_fault fault, std::int64_t row, std::int64_t value) {
  fail(errc::invalid_data, describe(fault, row, value));
}

bad_data_reporter reporter_for(const gpu_job& job) {
  if (job.sizing()) return {};
  return job.status() != nullptr ? bad_data_reporter(job.status())
                                 : runtime::reporter_for(job.request().call, job.stream());
}

void throw_if_reported(const std::optional<runtime::reported_fault>& reported) {
  if (!reported) return;
  fail(errc::invalid_data, "an earlier call had bad data: ", reported->call, ": ",
       describe(reported->fault, reported->row, reported->value));
}

}  // namespace axiswise::detail
