#include "rehearsal.hpp"

#include <cuda_runtime.h>
#include <sys/mman.h>

#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <new>

#include "threads.hpp"

namespace axiswise::emulator {
namespace {

enum ending { not_yet, waited, touched_memory };

/// Room on either side of a forbidden pointer for any offset within GPU memory.
constexpr std::size_t forbidden_bytes = 2 * memory_bytes;

struct sigaction earlier_handler;

std::uintptr_t forbidden_begin();

void on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  const device_thread* const thread = running_thread();
  const bool is_forbidden = reinterpret_cast<std::uintptr_t>(fault->si_addr) - forbidden_begin() < forbidden_bytes;
  if (is_forbidden && thread != nullptr && thread->end_of_rehearsal != nullptr) {
    thread->stack.forget_frames();
    siglongjmp(*thread->end_of_rehearsal, touched_memory);
  }
  sigaction(signal, &earlier_handler, nullptr);  // the access is tried again, and faults under that
}

std::uintptr_t forbidden_begin() {
  static const std::uintptr_t begin = [] {
    void* const pages = mmap(nullptr, forbidden_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    struct sigaction handler = {};
    handler.sa_sigaction = on_fault;
    handler.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    sigaction(SIGSEGV, &handler, &earlier_handler);
    return reinterpret_cast<std::uintptr_t>(pages);
  }();
  return begin;
}

}  // namespace

void forbid_pointers(void* argument, std::size_t bytes) {
  constexpr std::uintptr_t kept_alignment = 256;
  constexpr std::uintptr_t least_address = 1 << 16;
  for (std::size_t offset = 0; offset + sizeof(void*) <= bytes; offset += sizeof(void*)) {
    std::byte* const member = static_cast<std::byte*>(argument) + offset;
    std::uintptr_t word = 0;
    std::memcpy(&word, member, sizeof(word));
    cudaPointerAttributes memory{};
    if (word >= least_address) cudaPointerGetAttributes(&memory, reinterpret_cast<void*>(word));
    if (word < least_address || memory.type == cudaMemoryTypeUnregistered) continue;
    word = forbidden_begin() + memory_bytes + word % kept_alignment;
    std::memcpy(member, &word, sizeof(word));
  }
}

void run_until_wait(const std::function<void()>& kernel) {
  sigjmp_buf end;
  running_thread()->end_of_rehearsal = &end;
  switch (sigsetjmp(end, 0)) {
    case not_yet:
      kernel();
      break;
    case touched_memory:
      fail("is launched overlapped, and touches memory before it waits for the previous kernel");
    default:
      break;
  }
  running_thread()->end_of_rehearsal = nullptr;
}

void wait_for_previous_kernel() {
  if (sigjmp_buf* const end = running_thread()->end_of_rehearsal) siglongjmp(*end, waited);
}

}  // namespace axiswise::emulator
