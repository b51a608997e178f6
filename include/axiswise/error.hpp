#pragma once

#include <stdexcept>
#include <string>

#include "axiswise/detail/core/export.hpp"

namespace axiswise {

enum class errc { invalid_argument, invalid_data, unsupported, out_of_memory, cuda, communication };

/// What every call throws. The message names the call and the value at fault.
class AXISWISE_API error : public std::runtime_error {
 public:
  error(errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] errc code() const noexcept { return code_; }

 private:
  errc code_;
};

}  // namespace axiswise
