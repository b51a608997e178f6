// The choice of scratch, as far as it goes without a GPU.
#include "runtime/scratch.hpp"

#include <array>
#include <stdexcept>
#include <utility>

#include "support.hpp"

namespace axiswise::unit {
namespace {

using detail::scratch;

class scripted_allocator : public allocator {
 public:
  explicit scripted_allocator(std::function<void*()> script) : script_(std::move(script)) {}

  void* allocate(std::size_t, CUstream_st*) override {
    ++allocations;
    return script_();
  }
  void deallocate(void*, std::size_t, CUstream_st*) noexcept override { ++deallocations; }

  int allocations = 0;
  int deallocations = 0;

 private:
  std::function<void*()> script_;
};

TEST(scratch_source, a_workspace_comes_before_the_allocator_even_when_too_small) {
  std::array<char, 100> bytes{};
  scripted_allocator source([] { return nullptr; });
  const context ctx{.workspace = {bytes.data(), bytes.size()}, .allocator = &source};
  EXPECT_EQ(scratch(100, ctx).data(), bytes.data());
  EXPECT_REJECTED("the workspace has 100 bytes, but the call needs 101", scratch(101, ctx));
  EXPECT_EQ(source.allocations + source.deallocations, 0);
}

TEST(scratch_source, no_bytes_need_no_allocation) {
  scripted_allocator source([] { return nullptr; });
  EXPECT_EQ(scratch(0, {.allocator = &source}).data(), nullptr);
  EXPECT_EQ(source.allocations + source.deallocations, 0);
}

TEST(scratch_source, a_failing_allocator_is_out_of_memory) {
  scripted_allocator empty([] { return nullptr; });
  scripted_allocator throwing([]() -> void* { throw std::runtime_error("arena full"); });
  EXPECT_EQ(message_of([&] { scratch(64, {.allocator = &empty}); }, errc::out_of_memory),
            "the allocator returned null for 64 bytes");
  EXPECT_EQ(message_of([&] { scratch(64, {.allocator = &throwing}); }, errc::out_of_memory),
            "the allocator could not give 64 bytes: arena full");
  EXPECT_EQ(empty.deallocations + throwing.deallocations, 0);
}

}  // namespace
}  // namespace axiswise::unit
