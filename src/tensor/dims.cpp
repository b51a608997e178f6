#include "axiswise/dims.hpp"

#include "runtime/errors.hpp"

namespace axiswise {

void dims::push_back(std::int64_t value) {
  if (size_ == values_.size()) {
    detail::reject("dims: ", value, " does not fit after ", *this, ": the greatest rank is ", max_rank);
  }
  values_[size_++] = value;
}

std::string to_string(const dims& values) {
  std::string text = "[";
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i != 0) text += ", ";
    text += std::to_string(values[i]);
  }
  return text + "]";
}

}  // namespace axiswise
