// How errors are worded. Text is built only once something is wrong.
#pragma once

#include <new>
#include <string>
#include <type_traits>

#include "axiswise/error.hpp"
#include "axiswise/scalar.hpp"
#include "axiswise/view.hpp"
#include "runtime/runtime.hpp"

namespace axiswise::detail {

inline std::string text_of(const char* text) { return text; }
inline std::string text_of(const std::string& text) { return text; }
inline std::string text_of(const dims& values) { return to_string(values); }
std::string text_of(const void* address);
std::string text_of(location where);
std::string text_of(const item_type& item);
std::string text_of(const scalar& number);

template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
std::string text_of(Integer number) {
  return std::to_string(number);
}

/// Throws an error whose message is its parts, joined.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(errc code, const Parts&... parts) {
  std::string message;
  (message.append(text_of(parts)), ...);
  throw error(code, message);
}

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  fail(errc::invalid_argument, parts...);
}

/// Nothing below a public call knows its name, so this puts it in front of their errors.
template <class Body>
decltype(auto) naming_errors(const char* call, const Body& body) {
  try {
    return body();
  } catch (const error& cause) {
    if (compound_scope::is_open()) throw;
    fail(cause.code(), call, ": ", cause.what());
  } catch (const std::bad_alloc&) {
    if (compound_scope::is_open()) throw;
    fail(errc::out_of_memory, call, ": out of host memory");
  }
}

/// Runs the body of a public call. Arithmetic on shapes would only clutter a profile, so it uses `naming_errors` alone.
template <class Body>
decltype(auto) as_call(const char* call, const Body& body) {
  const runtime::profiler_range range(call);
  return naming_errors(call, body);
}

/// Throws unless the current GPU can use the first and the last of these bytes.
inline void check_reachable(const char* name, const void* first, std::size_t bytes, CUstream_st* stream) {
  // The length is the caller's claim, which pointer arithmetic may not take on trust.
  const auto* last = reinterpret_cast<const void*>(  // NOLINT(performance-no-int-to-ptr)
      reinterpret_cast<std::uintptr_t>(first) + (bytes - 1));
  if (runtime::can_reach(first, last, stream)) return;
  if (!runtime::can_reach(first, first, stream)) {
    reject(name, " at ", first, " is not memory that the current GPU can reach");
  }
  reject(name, " spans ", bytes, " bytes from ", first, ", and ends outside memory that the current GPU can reach");
}

}  // namespace axiswise::detail
