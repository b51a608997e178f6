#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "axiswise/error.hpp"

namespace axiswise::test {

/// For EXPECT_TRUE: whether `call` throws an error with this code and these words in its message.
inline testing::AssertionResult refuses(errc code, const std::string& words, const std::function<void()>& call) {
  try {
    call();
  } catch (const error& thrown) {
    const std::string message = thrown.what();
    if (thrown.code() == code && message.find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "errc " << static_cast<int>(thrown.code()) << ", \"" << message << '"';
  }
  return testing::AssertionFailure() << "no error";
}

}  // namespace axiswise::test
