// Kernels see a caller's type as plain words, which can be default-constructed and assigned whatever the type allows.
#pragma once

#include <cstddef>

#include "axiswise/detail/core/portable.hpp"

namespace axiswise::detail {

template <std::size_t Bytes, std::size_t Alignment>
struct alignas(Alignment) opaque_words {
  using word = bits_of_size<lesser<std::size_t>(Alignment, 8)>;
  word words[Bytes / sizeof(word)];
};

template <class T>
using opaque = opaque_words<sizeof(T), alignof(T)>;

/// A T rebuilt from its words.
template <class T>
union revealed {
  AXISWISE_HOST_DEVICE explicit revealed(const opaque<T>& words) {
    memcpy(static_cast<void*>(this), &words, sizeof(T));
  }

  T value;
};

}  // namespace axiswise::detail
