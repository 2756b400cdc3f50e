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

/// Of the patterns that fit, the one with the highest number is taken.
template <std::size_t Number>
struct Preference : Preference<Number - 1> {};

template <>
struct Preference<0> {};

// C++20 has no parameter that takes both types and values, so each order of the two needs a
// pattern: up to four arguments of either kind, and then any number of one kind.
// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define TAUTNN_PATTERN_0(preference, Rest) \
  template <template <Rest...> class Class, Rest... More> \
  auto match_arguments(TypeArgument<Class<More...>>, Preference<preference>) \
      -> ArgumentList<decltype(as_argument<More>())...>;
#define TAUTNN_PATTERN_1(preference, Kind1, Rest) \
  template <template <Kind1, Rest...> class Class, Kind1 A, Rest... More> \
  auto match_arguments(TypeArgument<Class<A, More...>>, Preference<preference>) \
      -> ArgumentList<decltype(as_argument<A>()), decltype(as_argument<More>())...>;
#define TAUTNN_PATTERN_2(preference, Kind1, Kind2, Rest) \
  template <template <Kind1, Kind2, Rest...> class Class, Kind1 A, Kind2 B, Rest... More> \
  auto match_arguments(TypeArgument<Class<A, B, More...>>, Preference<preference>) \
      -> ArgumentList<decltype(as_argument<A>()), decltype(as_argument<B>()), \
                      decltype(as_argument<More>())...>;
#define TAUTNN_PATTERN_3(preference, Kind1, Kind2, Kind3, Rest) \
  template <template <Kind1, Kind2, Kind3, Rest...> class Class, \
            Kind1 A, Kind2 B, Kind3 C, Rest... More> \
  auto match_arguments(TypeArgument<Class<A, B, C, More...>>, Preference<preference>) \
      -> ArgumentList<decltype(as_argument<A>()), decltype(as_argument<B>()), \
                      decltype(as_argument<C>()), decltype(as_argument<More>())...>;
#define TAUTNN_PATTERN_4(preference, Kind1, Kind2, Kind3, Kind4, Rest) \
  template <template <Kind1, Kind2, Kind3, Kind4, Rest...> class Class, \
            Kind1 A, Kind2 B, Kind3 C, Kind4 D, Rest... More> \
  auto match_arguments(TypeArgument<Class<A, B, C, D, More...>>, Preference<preference>) \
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

#undef TAUTNN_PATTERN_0
#undef TAUTNN_PATTERN_1
#undef TAUTNN_PATTERN_2
#undef TAUTNN_PATTERN_3
#undef TAUTNN_PATTERN_4

/// For `Conv1d<4, 8, 3, NoBias>`, a list of three ValueArguments and a TypeArgument.
template <class T>
using ArgumentsOf = decltype(detail::match_arguments(TypeArgument<T>{}, Preference<5>{}));

template <class T>
concept IsString = std::is_class_v<T> && !std::is_aggregate_v<T> && alignof(T) == 1;

/// nvcc matches no pattern with a string among the arguments, and all compilers must agree.
template <class Argument>
inline constexpr bool is_string_argument = false;

template <auto Value>
inline constexpr bool is_string_argument<ValueArgument<Value>> =
    IsString<std::remove_cvref_t<decltype(Value)>>;

template <class... Arguments>
constexpr bool has_string(ArgumentList<Arguments...>) {
  return (is_string_argument<Arguments> || ...);
}

template <class T>
concept HasListableArguments =
    requires { typename ArgumentsOf<T>; } && !has_string(ArgumentsOf<T>{});

}  // namespace tautnn::detail
