// One command-line argument, and the ways to read its value.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>

#include "axiswise/dims.hpp"

namespace axiswise::bench {

/// Far beyond any machine's memory, and small enough that sizes in bytes cannot overflow.
inline constexpr std::int64_t most_items = std::int64_t{1} << 48;

[[noreturn]] inline void refuse(const std::string& message) { throw std::invalid_argument(message); }

/// One argument, as --name or --name=value.
class flag {
 public:
  explicit flag(const std::string& text) : text_(text), name_(text.substr(0, text.find('='))) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is(const char* name) const { return name_ == name; }

  [[nodiscard]] bool is_switch(const char* name) const {
    if (is(name) && text_ != name_) refuse(name_ + " takes no value");
    return is(name);
  }

  [[nodiscard]] std::string value() const {
    if (text_.size() <= name_.size() + 1) refuse(name_ + " needs a value, as " + name_ + "=VALUE");
    return text_.substr(name_.size() + 1);
  }

  template <class Enum, class Names>
  [[nodiscard]] Enum choice(const Names& names) const {
    const auto found = std::find(names.begin(), names.end(), value());
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    std::string known;
    for (const char* name : names) known += (known.empty() ? "" : ", ") + std::string(name);
    refuse(text_ + ": expected one of " + known);
  }

  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const {
    const std::optional<std::int64_t> number = to_number<std::int64_t>(value());
    if (!number || *number < least || *number > most) {
      refuse(text_ + ": expected a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    }
    return *number;
  }

  [[nodiscard]] float real() const {
    const std::optional<float> number = to_number<float>(value());
    if (!number) refuse(text_ + ": expected a number");
    return *number;
  }

  [[nodiscard]] dims shape() const {
    const std::string extents = value();
    dims parsed;
    std::int64_t items = 1;
    for (std::size_t begin = 0; begin <= extents.size();) {
      const std::size_t end = std::min(extents.find_first_of("x,", begin), extents.size());
      const std::optional<std::int64_t> extent = to_number<std::int64_t>(extents.substr(begin, end - begin));
      if (!extent || *extent < 1) refuse(text_ + ": expected positive extents joined by x, such as 64x50257");
      if (parsed.size() == max_rank) refuse(text_ + ": more than " + std::to_string(max_rank) + " axes");
      if (*extent > most_items / items) refuse(text_ + ": too many items");
      items *= *extent;
      parsed.push_back(*extent);
      begin = end + 1;
    }
    return parsed;
  }

 private:
  template <class Number>
  static std::optional<Number> to_number(const std::string& digits) {
    Number number = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, problem] = std::from_chars(digits.data(), end, number);
    return problem == std::errc() && stop == end ? std::optional(number) : std::nullopt;
  }

  std::string text_;
  std::string name_;
};

}  // namespace axiswise::bench
