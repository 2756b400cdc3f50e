// The template arguments of a class, as a list of types.
#pragma once

#include <cstddef>
#include <type_traits>

namespace tautnn::detail {

template <class T>
struct TypeArgument {};

template <auto Value>
struct ValueArgument {};

template <class... Arguments>
struct ArgumentList {};

// Overloads, so that one spelling takes a type or a value.
template <class T>
TypeArgument<T> as_argument();

template <auto Value>
ValueArgument<Value> as_argument();

template <std::size_t Number>
struct Attempt {};

// C++20 has no parameter that takes both types and values, so each order of the two needs a
// pattern: up to four arguments of either kind, and then any number of one kind.
// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define TAUTNN_PATTERN_0(attempt, Rest) \
  template <template <Rest...> class Class, Rest... More> \
  auto match_arguments(TypeArgument<Class<More...>>, Attempt<attempt>) \
      -> ArgumentList<decltype(as_argument<More>())...>;
#define TAUTNN_PATTERN_1(attempt, Kind1, Rest) \
  template <template <Kind1, Rest...> class Class, Kind1 A, Rest... More> \
  auto match_arguments(TypeArgument<Class<A, More...>>, Attempt<attempt>) \
      -> ArgumentList<decltype(as_argument<A>()), decltype(as_argument<More>())...>;
#define TAUTNN_PATTERN_2(attempt, Kind1, Kind2, Rest) \
  template <template <Kind1, Kind2, Rest...> class Class, Kind1 A, Kind2 B, Rest... More> \
  auto match_arguments(TypeArgument<Class<A, B, More...>>, Attempt<attempt>) \
      -> ArgumentList<decltype(as_argument<A>()), decltype(as_argument<B>()), \
                      decltype(as_argument<More>())...>;
#define TAUTNN_PATTERN_3(attempt, Kind1, Kind2, Kind3, Rest) \
  template <template <Kind1, Kind2, Kind3, Rest...> class Class, \
            Kind1 A, Kind2 B, Kind3 C, Rest... More> \
  auto match_arguments(TypeArgument<Class<A, B, C, More...>>, Attempt<attempt>) \
      -> ArgumentList<decltype(as_argument<A>()), decltype(as_argument<B>()), \
                      decltype(as_argument<C>()), decltype(as_argument<More>())...>;
#define TAUTNN_PATTERN_4(attempt, Kind1, Kind2, Kind3, Kind4, Rest) \
  template <template <Kind1, Kind2, Kind3, Kind4, Rest...> class Class, \
            Kind1 A, Kind2 B, Kind3 C, Kind4 D, Rest... More> \
  auto match_arguments(TypeArgument<Class<A, B, C, D, More...>>, Attempt<attempt>) \
      -> ArgumentList<decltype(as_argument<A>()), decltype(as_argument<B>()), \
                      decltype(as_argument<C>()), decltype(as_argument<D>()), \
                      decltype(as_argument<More>())...>;

TAUTNN_PATTERN_0(0, auto)
TAUTNN_PATTERN_0(1, class)
TAUTNN_PATTERN_1(2, auto, class)
TAUTNN_PATTERN_1(2, class, auto)
TAUTNN_PATTERN_2(3, auto, auto, class)
TAUTNN_PATTERN_2(3, auto, class, auto)
TAUTNN_PATTERN_2(3, class, auto, class)
TAUTNN_PATTERN_2(3, class, class, auto)
TAUTNN_PATTERN_3(4, auto, auto, auto, class)
TAUTNN_PATTERN_3(4, auto, auto, class, auto)
TAUTNN_PATTERN_3(4, auto, class, auto, class)
TAUTNN_PATTERN_3(4, auto, class, class, auto)
TAUTNN_PATTERN_3(4, class, auto, auto, class)
TAUTNN_PATTERN_3(4, class, auto, class, auto)
TAUTNN_PATTERN_3(4, class, class, auto, class)
TAUTNN_PATTERN_3(4, class, class, class, auto)
TAUTNN_PATTERN_4(5, auto, auto, auto, auto, class)
TAUTNN_PATTERN_4(5, auto, auto, auto, class, auto)
TAUTNN_PATTERN_4(5, auto, auto, class, auto, class)
TAUTNN_PATTERN_4(5, auto, auto, class, class, auto)
TAUTNN_PATTERN_4(5, auto, class, auto, auto, class)
TAUTNN_PATTERN_4(5, auto, class, auto, class, auto)
TAUTNN_PATTERN_4(5, auto, class, class, auto, class)
TAUTNN_PATTERN_4(5, auto, class, class, class, auto)
TAUTNN_PATTERN_4(5, class, auto, auto, auto, class)
TAUTNN_PATTERN_4(5, class, auto, auto, class, auto)
TAUTNN_PATTERN_4(5, class, auto, class, auto, class)
TAUTNN_PATTERN_4(5, class, auto, class, class, auto)
TAUTNN_PATTERN_4(5, class, class, auto, auto, class)
TAUTNN_PATTERN_4(5, class, class, auto, class, auto)
TAUTNN_PATTERN_4(5, class, class, class, auto, class)
TAUTNN_PATTERN_4(5, class, class, class, class, auto)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

inline constexpr std::size_t last_attempt = 6;

// clang 22 does not let `auto` stand for a value of the type before it, as in integral_constant.
template <template <class T, T...> class Class, class T, T... Values>
auto match_arguments(TypeArgument<Class<T, Values...>>, Attempt<last_attempt>)
    -> ArgumentList<TypeArgument<T>, ValueArgument<Values>...>;

#undef TAUTNN_PATTERN_0
#undef TAUTNN_PATTERN_1
#undef TAUTNN_PATTERN_2
#undef TAUTNN_PATTERN_3
#undef TAUTNN_PATTERN_4

/// Stops at the first pattern that fits. clang 19 fails on a later one if the class has
/// constraints.
template <class T, std::size_t Number = 0>
auto list_arguments() {
  if constexpr (requires { detail::match_arguments(TypeArgument<T>{}, Attempt<Number>{}); }) {
    return decltype(detail::match_arguments(TypeArgument<T>{}, Attempt<Number>{})){};
  } else if constexpr (Number < last_attempt) {
    return list_arguments<T, Number + 1>();
  }
}

/// For `Conv1d<4, 8, 3, NoBias>`, a list of three ValueArguments and a TypeArgument. It is void if
/// no pattern fits.
template <class T>
using ArgumentsOf = decltype(list_arguments<T>());

/// Compilers differ at the edges: nvcc lists no strings, and no values that have constraints.
template <class T>
concept HasListableArguments = !std::is_void_v<ArgumentsOf<T>>;

}  // namespace tautnn::detail
