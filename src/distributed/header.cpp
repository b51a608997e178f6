#include "distributed/header.hpp"

#include <cstdio>

namespace axiswise::detail::sharded {
namespace {

std::string shape_of(const call_header& header) {
  std::string text;
  for (std::int64_t d = 0; d < header.settings[static_cast<int>(setting::dimensions)]; ++d) {
    const bool is_axis = d == header.settings[static_cast<int>(setting::axis)];
    const std::int64_t extent = is_axis ? header.length : header.settings[static_cast<int>(setting::first_extent) + d];
    text += (d == 0 ? "" : ", ") + std::to_string(extent);
  }
  return "[" + text + "]";
}

/// Completes "rank 2 has ...".
std::string describe(const call_header& header, int number) {
  const std::int64_t value = header.settings[number];
  const auto kind = static_cast<call_kind>(header.settings[static_cast<int>(setting::call)]);
  const std::string truth = value != 0 ? "true" : "false";
  switch (static_cast<setting>(number)) {
    case setting::call:
      return std::string("called ") + name_of(kind);
    case setting::type:
      return std::string(kind == call_kind::sort_by_key ? "keys of " : "x of ") +
             axiswise::name_of(static_cast<dtype>(value));
    case setting::second_type:
      return std::string(kind == call_kind::sort_by_key ? "values of " : "y of ") +
             axiswise::name_of(static_cast<dtype>(value));
    case setting::axis:
      return "axis " + std::to_string(value);
    case setting::k:
      return "k = " + std::to_string(value);
    case setting::descending:
      return (kind == call_kind::topk ? "largest = " : "descending = ") + truth;
    case setting::nans:
      return static_cast<nan_order>(value) == nan_order::least ? "nans = least" : "nans = greatest";
    case setting::sorted:
      return "sorted = " + truth;
    case setting::op:
      return std::string("op = ") + axiswise::name_of(static_cast<op>(value));
    case setting::reverse:
      return "reverse = " + truth;
    case setting::has_init:
      return value != 0 ? "an init" : "no init";
    case setting::init: {
      char bits[24];
      std::snprintf(bits, sizeof(bits), "%#llx", static_cast<unsigned long long>(value));
      return std::string("an init with the bits ") + bits;
    }
    default:
      return "a share of shape " + shape_of(header);
  }
}

}  // namespace

call_header call_header::of(call_kind call, dtype type, const dims& shape, std::size_t axis) {
  call_header header;
  header.is_ready = 1;
  header.length = shape[axis];
  header.set(setting::call, call);
  header.set(setting::type, type);
  header.set(setting::axis, axis);
  header.set(setting::dimensions, shape.size());
  for (std::size_t d = 0; d < shape.size(); ++d) {
    header.settings[static_cast<std::size_t>(setting::first_extent) + d] = d == axis ? 0 : shape[d];
  }
  return header;
}

call_header call_header::of_failure(const error& cause) {
  call_header header;
  header.payload_bytes = follows_others;
  header.error_code = static_cast<std::int64_t>(cause.code());
  std::snprintf(header.error_text, sizeof(header.error_text), "%s", cause.what());
  return header;
}

void check_agreement(const std::vector<call_header>& headers) {
  for (std::size_t rank = 0; rank < headers.size(); ++rank) {
    const call_header& header = headers[rank];
    if (header.is_ready != 0) continue;
    throw error(static_cast<errc>(header.error_code), "rank " + std::to_string(rank) + " failed: " + header.error_text);
  }
  for (std::size_t rank = 1; rank < headers.size(); ++rank) {
    for (int number = 0; number < call_header::setting_count; ++number) {
      if (headers[rank].settings[number] == headers[0].settings[number]) continue;
      throw error(errc::invalid_argument, "rank " + std::to_string(rank) + " has " + describe(headers[rank], number) +
                                              ", but rank 0 has " + describe(headers[0], number));
    }
  }
}

const char* name_of(call_kind call) {
  constexpr const char* names[] = {"distributed::sort", "distributed::argsort",        "distributed::sort_by_key",
                                   "distributed::topk", "distributed::inclusive_scan", "distributed::exclusive_scan"};
  return names[static_cast<int>(call)];
}

}  // namespace axiswise::detail::sharded
