#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

#include "address_sanitizer.hpp"

namespace axiswise::emulator {

/// Memory between two regions that fault when touched. Pages cost nothing until they are used.
class guarded_pages {
 public:
  /// A multiple of every common page size.
  static constexpr std::size_t granule = std::size_t{64} << 10;

  explicit guarded_pages(std::size_t granules) : bytes_(granules * granule) {
    void* mapping = mmap(nullptr, bytes_ + 2 * granule, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    begin_ = static_cast<std::byte*>(mapping) + granule;
    if (mprotect(begin_, bytes_, PROT_READ | PROT_WRITE) != 0) {
      unmap();
      throw std::bad_alloc();
    }
  }

  guarded_pages(const guarded_pages&) = delete;
  guarded_pages& operator=(const guarded_pages&) = delete;
  ~guarded_pages() { unmap(); }

  [[nodiscard]] std::byte* begin() const { return begin_; }
  [[nodiscard]] std::byte* end() const { return begin_ + bytes_; }
  [[nodiscard]] std::size_t size() const { return bytes_; }

 private:
  void unmap() {
    allow_access(begin_, bytes_);
    munmap(begin_ - granule, bytes_ + 2 * granule);
  }

  std::byte* begin_ = nullptr;
  std::size_t bytes_;
};

}  // namespace axiswise::emulator
