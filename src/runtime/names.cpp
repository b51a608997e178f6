// The spelling of values, for users and in error messages.
#include <array>
#include <cstddef>
#include <cstdio>
#include <variant>

#include "axiswise/scan.hpp"
#include "runtime/errors.hpp"

namespace axiswise {
namespace {

template <class Enum, std::size_t Count>
const char* name_among(const char* const (&names)[Count], Enum value) {
  const auto position = static_cast<std::size_t>(value);
  return position < Count ? names[position] : "invalid";
}

template <class Value>
std::string printed(const char* format, Value value) {
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), format, value);
  return text.data();
}

}  // namespace

const char* name_of(dtype type) {
  return name_among({"bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64"}, type);
}

const char* name_of(op operation) { return name_among({"sum", "product", "min", "max", "logsumexp"}, operation); }

const char* name_of(backend which) {
  return name_among({"automatic", "prefer_thrust", "thrust", "native", "mergesort", "host"}, which);
}

namespace detail {

std::string text_of(const void* address) { return printed("%p", address); }

std::string text_of(location where) { return where == location::host ? "the host" : "the GPU"; }

std::string text_of(const item_type& item) {
  return item.builtin ? name_of(*item.builtin) : "a custom type of " + std::to_string(item.bytes) + " bytes";
}

std::string text_of(const scalar& number) {
  if (const auto* value = std::get_if<std::int64_t>(&number.value())) return std::to_string(*value);
  if (const auto* value = std::get_if<std::uint64_t>(&number.value())) return std::to_string(*value);
  if (const auto* value = std::get_if<long double>(&number.value())) return printed("%.17Lg", *value);
  return "absent";
}

}  // namespace detail
}  // namespace axiswise
