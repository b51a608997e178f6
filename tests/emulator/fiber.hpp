// Cooperative threads with a stack each. An emulated warp switches once a lane at every shuffle, so on x86-64 a switch
// is a dozen instructions; elsewhere it is swapcontext, which is many times slower.
#pragma once

#include <cstddef>
#include <optional>

#if defined(__x86_64__) && defined(__ELF__)
#define AXISWISE_FAST_FIBERS 1
extern "C" void axiswise_switch_stacks(void** from, void* to);
#else
#define AXISWISE_FAST_FIBERS 0
#include <ucontext.h>
#endif

#include "address_sanitizer.hpp"
#include "guarded_pages.hpp"

namespace axiswise::emulator {

class fiber {
 public:
  /// Stands for the caller's own stack, so that fibers can switch back to it.
  fiber() = default;

  /// `entry` starts at the first switch to this fiber. It must call `begin` first, and never return.
  explicit fiber(void (*entry)());

  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;
  ~fiber() = default;

  static void begin() { announce_arrival(nullptr); }

  /// Suspends this fiber, which must be the running one.
  void switch_to(fiber& next) {
    void* fake_stack = announce_departure(next);
#if AXISWISE_FAST_FIBERS
    axiswise_switch_stacks(&stack_pointer_, next.stack_pointer_);
#else
    swapcontext(&context_, &next.context_);
#endif
    announce_arrival(fake_stack);
  }

  /// Before a jump out of a signal handler, which hides from AddressSanitizer that this stack's frames are left.
  void forget_frames() const { allow_access(stack_bottom_, stack_bytes_); }

 private:
#ifdef AXISWISE_ADDRESS_SANITIZER
  void* announce_departure(const fiber& next);
  static void announce_arrival(void* fake_stack);
#else
  static void* announce_departure(const fiber&) { return nullptr; }
  static void announce_arrival(void*) {}
#endif

#if AXISWISE_FAST_FIBERS
  void* stack_pointer_ = nullptr;
#else
  ucontext_t context_{};
#endif
  std::optional<guarded_pages> stack_;
  const void* stack_bottom_ = nullptr;  // for the sanitizer, which also reports the bounds of the caller's stack
  std::size_t stack_bytes_ = 0;
};

}  // namespace axiswise::emulator
