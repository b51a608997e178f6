#include "axiswise/interop/dlpack.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "axiswise/axiswise.hpp"
#include "harness/errors.hpp"
#include "harness/fixture.hpp"
#include "interop/dl_tensor.hpp"

namespace axiswise::test {
namespace {

testing::AssertionResult is_rejected(const DLTensor& x, const std::string& words, std::optional<location> where = {}) {
  return refuses(errc::invalid_argument, "dlpack_view: " + words, [&] { dlpack_view(x, where); });
}

class dlpack : public backend_test {
 protected:
  static DLDevice device() { return {where() == location::host ? kDLCPU : kDLCUDA, 0}; }
};

TEST_P(dlpack, null_strides_are_row_major) {
  auto memory = tensor<int>::from({3, 1, 2, 9, 7, 8}, {6}, where());
  const output x = dlpack_view(dl_tensor{.data = memory.data(), .device = device(), .shape = {2, 3}}.get());
  EXPECT_EQ(x.location(), where());
  sort(x, x, {}, ctx());
  EXPECT_EQ(memory.to_vector(), (std::vector{1, 2, 3, 7, 8, 9}));
}

TEST_P(dlpack, the_offset_counts_bytes_and_strides_count_items) {
  auto memory = tensor<int>::from({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {10}, where());
  dl_tensor x{.data = memory.data(), .device = device(), .shape = {2, 3}, .strides = {1, -3}, .byte_offset = 28};
  const view<const int> items = dlpack_view<const int>(x.get());
  EXPECT_EQ(items.to_vector(), (std::vector{7, 4, 1, 8, 5, 2}));
  EXPECT_EQ(inclusive_scan(items, {}, ctx()).to_vector(), (std::vector{7, 11, 12, 8, 13, 15}));
}

TEST_P(dlpack, rank_0_needs_no_shape) {
  auto memory = tensor<int>::from({1, 2, 3, 0}, {4}, where());
  const view<int> items = memory.slice(0, 0, 3);
  const output total = dlpack_view(dl_tensor{.data = memory.data(), .device = device(), .byte_offset = 12}.get());
  EXPECT_EQ(total.rank(), 0);
  exclusive_scan(items, items, {.totals = total}, ctx());
  EXPECT_EQ(memory.to_vector(), (std::vector{0, 1, 3, 6}));
}

TEST_P(dlpack, an_empty_tensor_needs_no_data) {
  const view<int> none = dlpack_view<int>(dl_tensor{.device = device(), .shape = {3, 0}, .byte_offset = 8}.get());
  EXPECT_EQ(none.data(), nullptr);
  EXPECT_EQ(sort(none, {}, ctx()).shape(), (dims{3, 0}));
}

using dlpack_on_gpu = backend_test;

TEST_P(dlpack_on_gpu, another_gpu_is_refused) {
  EXPECT_TRUE(is_rejected(dl_tensor{.device = {kDLCUDA, 1}}.get(),
                          "the tensor is on GPU 1, but this thread's current GPU is 0"));
}

using dlpack_fields = backend_test;

TEST_P(dlpack_fields, every_dtype) {
  using enum dtype;
  const std::pair<DLDataType, dtype> types[] = {
      {{6, 8, 1}, boolean},    {{kDLInt, 8, 1}, i8},     {{kDLInt, 16, 1}, i16},     {{kDLInt, 32, 1}, i32},
      {{kDLInt, 64, 1}, i64},  {{kDLUInt, 8, 1}, u8},    {{kDLUInt, 16, 1}, u16},    {{kDLUInt, 32, 1}, u32},
      {{kDLUInt, 64, 1}, u64}, {{kDLFloat, 16, 1}, f16}, {{kDLBfloat, 16, 1}, bf16}, {{kDLFloat, 32, 1}, f32},
      {{kDLFloat, 64, 1}, f64}};
  for (const auto& [given, expected] : types) {
    EXPECT_EQ(dlpack_view(dl_tensor{.type = given}.get()).type(), expected) << name_of(expected);
  }
}

#ifdef DLPACK_MAJOR_VERSION
static_assert(detail::dlpack::bool_code == kDLBool);
#endif

TEST_P(dlpack_fields, other_types_are_refused) {
  EXPECT_TRUE(is_rejected(dl_tensor{.type = {kDLFloat, 32, 4}}.get(), "the type has 4 lanes"));
  EXPECT_TRUE(is_rejected(dl_tensor{.type = {kDLFloat, 32, 0}}.get(), "the type has 0 lanes"));
  EXPECT_TRUE(is_rejected(dl_tensor{.type = {kDLComplex, 64, 1}}.get(), "type code 5 with 64 bits"));
  EXPECT_TRUE(is_rejected(dl_tensor{.type = {kDLUInt, 1, 1}}.get(), "type code 1 with 1 bits"));
  EXPECT_TRUE(is_rejected(dl_tensor{.type = {kDLFloat, 8, 1}}.get(), "type code 2 with 8 bits"));
  EXPECT_TRUE(is_rejected(dl_tensor{.type = {kDLBfloat, 32, 1}}.get(), "type code 4 with 32 bits"));
  EXPECT_TRUE(refuses(errc::invalid_argument, "dlpack_view: the tensor is i32, not f32",
                      [] { dlpack_view<float>(dl_tensor{}.get()); }));
}

TEST_P(dlpack_fields, bad_ranks_and_shapes_are_refused) {
  EXPECT_EQ(dlpack_view(dl_tensor{.shape = std::vector<std::int64_t>(8, 1)}.get()).rank(), 8);
  EXPECT_TRUE(is_rejected(dl_tensor{.shape = std::vector<std::int64_t>(9, 1)}.get(), "rank 9 is outside 0 to 8"));
  DLTensor x = dl_tensor{}.get();
  x.ndim = -1;
  EXPECT_TRUE(is_rejected(x, "rank -1 is outside 0 to 8"));
  x.ndim = 2;
  EXPECT_TRUE(is_rejected(x, "the tensor has rank 2 but a null shape"));
  EXPECT_TRUE(refuses(errc::invalid_argument, "shape [2, -1] has a negative extent",
                      [] { dlpack_view(dl_tensor{.shape = {2, -1}}.get()); }));
}

TEST_P(dlpack_fields, only_pinned_and_managed_memory_serve_both_places) {
  const auto on = [](DLDeviceType device) { return dl_tensor{.device = {device, 0}}.get(); };
  EXPECT_EQ(dlpack_view(on(kDLCUDAHost)).location(), location::host);
  EXPECT_EQ(dlpack_view(on(kDLCUDAHost), location::cuda).location(), location::cuda);
  EXPECT_EQ(dlpack_view(on(kDLCUDAManaged)).location(), location::cuda);
  EXPECT_EQ(dlpack_view<int>(on(kDLCUDAManaged), location::host).location(), location::host);
  EXPECT_TRUE(is_rejected(on(kDLCPU), "a kDLCPU tensor cannot be used on the GPU", location::cuda));
  EXPECT_TRUE(is_rejected(on(kDLCUDA), "a kDLCUDA tensor cannot be used on the host", location::host));
  EXPECT_TRUE(is_rejected(on(kDLROCM), "device type 10 is none of"));
  if (default_location() == location::host) {
    EXPECT_TRUE(refuses(errc::unsupported, "dlpack_view: no usable GPU", [&] { dlpack_view(on(kDLCUDA)); }));
  }
}

AXISWISE_RUN_ON(dlpack, targets({backend::host, backend::native}));
AXISWISE_RUN_ON(dlpack_on_gpu, targets({backend::native}));
AXISWISE_RUN_ON(dlpack_fields, targets({backend::host}));

}  // namespace
}  // namespace axiswise::test
