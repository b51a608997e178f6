#include "fiber.hpp"

#include <cstdint>

#if AXISWISE_FAST_FIBERS
// Saves the registers that the System V ABI makes a callee keep. Kernels leave the floating-point modes alone.
asm(R"(
  .pushsection .text
  .p2align 4
  .globl axiswise_switch_stacks
  .hidden axiswise_switch_stacks
  .type axiswise_switch_stacks, @function
axiswise_switch_stacks:
  pushq %rbp
  pushq %rbx
  pushq %r12
  pushq %r13
  pushq %r14
  pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15
  popq %r14
  popq %r13
  popq %r12
  popq %rbx
  popq %rbp
  ret
  .size axiswise_switch_stacks, . - axiswise_switch_stacks
  .popsection
)");
#endif

namespace axiswise::emulator {
namespace {

constexpr std::size_t stack_granules = 4;

// Stacks that all began at one offset in a page would fight over a few cache sets.
std::size_t next_stagger() {
  thread_local std::size_t fibers_made = 0;
  return fibers_made++ % 64 * 320;
}

}  // namespace

fiber::fiber(void (*entry)()) : stack_(stack_granules), stack_bottom_(stack_->begin()), stack_bytes_(stack_->size()) {
  const std::size_t usable_bytes = stack_->size() - next_stagger();
#if AXISWISE_FAST_FIBERS
  // What axiswise_switch_stacks pops, and then the null return address that ends a backtrace.
  struct first_frame {
    std::uint64_t registers[6];
    void (*resume_at)();
    void* return_address;
  };
  stack_pointer_ = new (stack_->begin() + usable_bytes - sizeof(first_frame)) first_frame{{}, entry, nullptr};
#else
  getcontext(&context_);
  context_.uc_stack.ss_sp = stack_->begin();
  context_.uc_stack.ss_size = usable_bytes;
  makecontext(&context_, entry, 0);
#endif
}

#ifdef AXISWISE_ADDRESS_SANITIZER
namespace {
thread_local fiber* departed = nullptr;
}

void* fiber::announce_departure(const fiber& next) {
  void* fake_stack = nullptr;
  departed = this;
  __sanitizer_start_switch_fiber(&fake_stack, next.stack_bottom_, next.stack_bytes_);
  return fake_stack;
}

void fiber::announce_arrival(void* fake_stack) {
  __sanitizer_finish_switch_fiber(fake_stack, &departed->stack_bottom_, &departed->stack_bytes_);
}
#endif

}  // namespace axiswise::emulator
