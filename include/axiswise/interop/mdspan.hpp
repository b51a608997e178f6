// Views of any mdspan with the standard's interface: std::mdspan, cuda::std::mdspan, Kokkos::mdspan. None of their
// headers is included here.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "axiswise/view.hpp"

namespace axiswise {
namespace detail {

/// Has no members for other types, which so drop out of overload resolution. An mdarray, which owns its items and
/// could be a temporary, has no data handle and is one of them.
template <class Mdspan, class = void>
struct mdspan_traits {};

template <template <class...> class Mdspan, class T, class Extents, class Layout, class Accessor>
struct mdspan_traits<Mdspan<T, Extents, Layout, Accessor>,
                     std::void_t<typename Mdspan<T, Extents, Layout, Accessor>::data_handle_type>> {
  using type = Mdspan<T, Extents, Layout, Accessor>;
  using view_type = view<T>;

  /// Kernels read the memory itself, so an accessor may add promises to the default one, but no behaviour.
  static constexpr bool has_plain_accessor =
      std::is_same_v<typename type::reference, T&> && std::is_convertible_v<typename type::data_handle_type, T*> &&
      std::is_convertible_v<typename type::accessor_type, typename Mdspan<T, Extents>::accessor_type>;
  static constexpr bool has_strided_layout = type::is_always_strided();
};

template <class Mdspan, std::size_t... Axis>
auto view_of_mdspan(const Mdspan& items, location where, std::index_sequence<Axis...>) {
  using traits = mdspan_traits<Mdspan>;
  static_assert(traits::has_plain_accessor,
                "axiswise reads an mdspan's memory directly: its accessor must convert to default_accessor");
  static_assert(traits::has_strided_layout, "axiswise needs an mdspan whose layout is always strided");
  static_assert(sizeof...(Axis) <= std::size_t{max_rank}, "axiswise takes ranks up to 8");

  const geometry layout({items.extent(Axis)...}, {items.stride(Axis)...});
  typename Mdspan::element_type* first = items.data_handle();
  // A strided layout need not start at the handle. Null stays null, for `explain`.
  if (first != nullptr && layout.size() != 0) first += items.mapping()(typename Mdspan::index_type{0 * Axis}...);
  return typename traits::view_type(first, layout, where);
}

}  // namespace detail

// An mdspan does not say where its memory is, so the caller does. It owns nothing, so it may be a temporary.

template <class Mdspan>
typename detail::mdspan_traits<Mdspan>::view_type host_view(const Mdspan& items) {
  return detail::view_of_mdspan(items, location::host, std::make_index_sequence<Mdspan::rank()>());
}

template <class Mdspan>
typename detail::mdspan_traits<Mdspan>::view_type device_view(const Mdspan& items) {
  return detail::view_of_mdspan(items, location::cuda, std::make_index_sequence<Mdspan::rank()>());
}

}  // namespace axiswise
