// A function of a formula is copied to the device as its bytes, so it must hold no host address.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/expression.hpp"

namespace tautnn::detail::device_thread {

template <std::size_t Size>
struct Zeros {
  unsigned char bytes[Size] = {};
};

/// Constant evaluation refuses to make a pointer or a reference from bytes, however deep it lies.
template <class F>
constexpr bool make_from_bytes() {
  [[maybe_unused]] const F made = TAUTNN_BIT_CAST(F, Zeros<sizeof(F)>{});
  return true;
}

template <class F>
concept MadeOfNumbers = std::is_trivially_copyable_v<F> &&
                        requires { typename std::bool_constant<make_from_bytes<F>()>; };

template <class F>
constexpr bool function_is_self_contained() {
  if constexpr (std::is_empty_v<F>)
    return true;
  else
    return MadeOfNumbers<F>;
}

/// Whether a function, or each function of a formula, is.
template <class F>
inline constexpr bool is_self_contained = function_is_self_contained<F>();

template <class M>
inline constexpr bool is_self_contained<ops::Read<M>> = true;

template <class A, class B>
inline constexpr bool is_self_contained<ops::Product<A, B>> = true;

template <std::size_t Group, class F, class... Sources>
inline constexpr bool is_self_contained<ops::Gather<Group, F, Sources...>> = is_self_contained<F>;

template <class F, class T, class... Arguments>
inline constexpr bool is_self_contained<ops::Formula<F, T, Arguments...>> =
    is_self_contained<F> && (is_self_contained<Arguments> && ...);

template <class... Formulas>
constexpr void expect_self_contained() {
  static_assert((is_self_contained<Formulas> && ...),
                "tautnn: a loss or a layer's function is copied to the GPU, so it can hold no "
                "pointer, span or container. Use numbers and std::array, and make any constructor "
                "constexpr");
}

}  // namespace tautnn::detail::device_thread
