#pragma once

#include <cstddef>
#include <memory>

#include "axiswise/context.hpp"

namespace axiswise::detail::runtime {

/// GPU memory from a caller's allocator, which gets it back in order on the same stream.
class allocator_memory {
 public:
  /// Throws unless the allocator gives memory that the GPU can reach.
  allocator_memory(allocator& source, std::size_t bytes, CUstream_st* stream);

  [[nodiscard]] void* data() const { return data_.get(); }
  [[nodiscard]] std::size_t bytes() const { return data_.get_deleter().bytes; }

  /// Someone else will give it back.
  void* release() { return data_.release(); }

 private:
  struct give_back {
    allocator* source;
    std::size_t bytes;
    CUstream_st* stream;

    void operator()(void* data) const { source->deallocate(data, bytes, stream); }
  };

  std::unique_ptr<void, give_back> data_;
};

}  // namespace axiswise::detail::runtime
