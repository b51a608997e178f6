// What must compile and what must not. The compiler runs these checks.
#include <concepts>
#include <type_traits>
#include <utility>

#include "axiswise/axiswise.hpp"

namespace axiswise::unit {
namespace {

using floats = tensor<float>;

static_assert(std::is_convertible_v<view<float>, output> && std::is_convertible_v<floats&, output>);
static_assert(!std::is_constructible_v<output, view<const float>>);
static_assert(!std::is_constructible_v<output, const floats&>);
static_assert(!std::is_constructible_v<output, floats>, "a temporary's result would be lost");
static_assert(!std::is_constructible_v<output, input>);
static_assert(!std::is_constructible_v<output, const void*, dtype, dims, location>);
static_assert(std::is_convertible_v<view<const float>, input> && std::is_convertible_v<const floats&, input> &&
              std::is_convertible_v<output, input>);
static_assert(std::is_convertible_v<view<float>, view<const float>>);
static_assert(!std::is_constructible_v<view<float>, view<const float>>);

static_assert(!std::is_copy_constructible_v<floats> && !std::is_copy_assignable_v<floats>);
static_assert(std::is_nothrow_move_constructible_v<floats> && std::is_nothrow_move_assignable_v<floats>);

/// How many of the six members that return a view can be called on an X.
template <class X>
constexpr int view_makers =
    int{requires { std::declval<X>().view(); }} + int{requires { std::declval<X>().select(0, 0); }} +
    int{requires { std::declval<X>().slice(0, 0, 1); }} + int{requires { std::declval<X>().transpose(0, 1); }} +
    int{requires { std::declval<X>().reshape({1}); }} + int{requires { std::declval<X>().broadcast({1}); }};

static_assert(view_makers<floats&> == 6 && view_makers<const floats&> == 6);
static_assert(view_makers<floats> == 6 && view_makers<const floats> == 6, "a view keeps a temporary's memory");
static_assert(std::is_same_v<decltype(std::declval<const floats&>().select(0, 0)), view<const float>>);

template <class X>
concept has_returning_forms = requires(const X& x, context ctx) {
  { sort(x) } -> std::same_as<floats>;
  { sort(x, {}) } -> std::same_as<floats>;
  { sort(x, {}, {}) } -> std::same_as<floats>;
  { sort(x, {.axis = 0, .descending = true}, {.stream = nullptr}) } -> std::same_as<floats>;
  { argsort(x, {.nans = nan_order::least}, ctx) } -> std::same_as<tensor<std::int64_t>>;
  { sort_with_indices(x, {.axis = 0}) } -> std::same_as<values_and_indices<float>>;
  { inclusive_scan(x, {.op = op::max, .init = 1.5}) } -> std::same_as<floats>;
  { exclusive_scan(x, {}, ctx) } -> std::same_as<floats>;
  { reduce(x, {}) } -> std::same_as<floats>;
  { linear_scan(x, x, {}) } -> std::same_as<floats>;
  { kth_value(x, 0, {}, {}) } -> std::same_as<values_and_indices<float>>;
  { quantile(x, {0.5}, {}) } -> std::same_as<floats>;
  { sort_by_key(x, x, {}, {}) } -> std::same_as<keys_and_values<float, float>>;
  { argsort_by({{x}, {x, true}}, {.axis = 0}) } -> std::same_as<tensor<std::int64_t>>;
  { gather(x, x, {}) } -> std::same_as<floats>;
  { scatter(x, x, x, {.reduce = op::sum}) } -> std::same_as<floats>;
  { group_by(x, 0, {}) } -> std::same_as<order_and_offsets>;
  { nonzero(x, {}, {}) } -> std::same_as<indices_and_counts>;
  { unique(x, {.sorted = false}) } -> std::same_as<distinct_values<float>>;
  { searchsorted(x, x, {}) } -> std::same_as<tensor<std::int64_t>>;
  { nms(x, x, 0, {}) } -> std::same_as<indices_and_counts>;
};

static_assert(has_returning_forms<floats> && has_returning_forms<view<float>> &&
              has_returning_forms<view<const float>>);
static_assert(!has_returning_forms<input>, "an erased view has no type to return");

template <class Y>
concept can_be_written = requires(const floats& x, Y y) {
  { sort(x, y) } -> std::same_as<void>;
  { sort(x, y, {}, {}) } -> std::same_as<void>;
  { sort_by_key(x, x, y, y, {.descending = true}, {.backend = backend::native}) } -> std::same_as<void>;
  { exclusive_scan(x, y, {.reverse = true, .totals = y}) } -> std::same_as<void>;
  { kth_value(x, 0, y, {}) } -> std::same_as<void>;
  { kth_value(x, 0, {}, y) } -> std::same_as<void>;
  { gather(x, x, y) } -> std::same_as<void>;
  { unique(x, y, y) } -> std::same_as<void>;
  { argsort_by({{x}}, y) } -> std::same_as<void>;
};

static_assert(can_be_written<floats&> && can_be_written<view<float>> && can_be_written<output>);
static_assert(!can_be_written<const floats&> && !can_be_written<view<const float>> && !can_be_written<input>);

}  // namespace
}  // namespace axiswise::unit
