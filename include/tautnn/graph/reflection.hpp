// What C++20 lets us learn about a class: its members, their names and its own name.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tautnn/support/pack.hpp"
#include "tautnn/support/portability.hpp"

namespace tautnn::detail {

template <std::size_t>
struct AnyMember {
  /// Never called, but clang instantiates the constructor of a std::tuple of one member with it.
  template <class T>
  operator T() const {
    TAUTNN_TRAP();
  }
};

template <class T, std::size_t... I>
constexpr bool takes(std::index_sequence<I...>) {
  return requires { T{AnyMember<I>{}...}; };
}

template <class T, std::size_t... Before, std::size_t... After>
constexpr bool takes_around_braces(std::index_sequence<Before...>, std::index_sequence<After...>) {
  return requires { T{AnyMember<Before>{}..., {}, AnyMember<After>{}...}; };
}

/// How many initializers T takes, which is at least `Low` and, unless that is 0, below `High`. A C
/// array takes one for each element, so both searches halve their range to stay shallow.
template <class T, std::size_t Low = 0, std::size_t High = 0>
constexpr std::size_t initializer_count() {
  constexpr std::size_t guess = High == 0 ? 2 * Low + 1 : (Low + High) / 2;
  if constexpr (Low + 1 == High) {
    return Low;
  } else if constexpr (takes<T>(std::make_index_sequence<guess>{})) {
    return initializer_count<T, guess, High>();
  } else {
    return initializer_count<T, Low, guess>();
  }
}

/// The initializers of the member that starts at `First`: from `Low` to `High`. Empty braces
/// initialize that whole member, so fewer initializers fit after them the more it stands for.
template <class T, std::size_t Total, std::size_t First, std::size_t Low, std::size_t High>
constexpr std::size_t member_width() {
  constexpr std::size_t guess = Low == 1 ? 1 : (Low + High) / 2;
  if constexpr (Low == High) {
    return Low;
  } else if constexpr (takes_around_braces<T>(std::make_index_sequence<First>{},
                                              std::make_index_sequence<Total - First - guess>{})) {
    return member_width<T, Total, First, Low, guess>();
  } else {
    return member_width<T, Total, First, guess + 1, High>();
  }
}

template <class T, std::size_t Total, std::size_t First = 0>
constexpr std::size_t count_members() {
  if constexpr (First == Total) {
    return 0;
  } else {
    return 1 + count_members<T, Total, First + member_width<T, Total, First, 1, Total - First>()>();
  }
}

/// An empty base that takes an initializer, but is no member.
struct EmptyBase {};

template <class T>
inline constexpr std::size_t member_count =
    count_members<T, initializer_count<T>()>() - std::is_base_of_v<EmptyBase, T>;

inline constexpr std::size_t max_members = 32;

template <class... Members>
constexpr auto addresses(const Members&... members) {
  return pack(&members...);
}

/// The addresses of an aggregate's members, as a Pack.
template <class T>
constexpr auto member_addresses([[maybe_unused]] const T& object) {
  constexpr std::size_t count = member_count<T>;
  if constexpr (count == 0 || count > max_members) return pack();
// A structured binding cannot be a pack before C++26.
#define TAUTNN_MEMBERS(size, ...)       \
  if constexpr (count == (size)) {      \
    const auto& [__VA_ARGS__] = object; \
    return addresses(__VA_ARGS__);      \
  }
  // clang-format off
  TAUTNN_MEMBERS(1, a)
  TAUTNN_MEMBERS(2, a, b)
  TAUTNN_MEMBERS(3, a, b, c)
  TAUTNN_MEMBERS(4, a, b, c, d)
  TAUTNN_MEMBERS(5, a, b, c, d, e)
  TAUTNN_MEMBERS(6, a, b, c, d, e, f)
  TAUTNN_MEMBERS(7, a, b, c, d, e, f, g)
  TAUTNN_MEMBERS(8, a, b, c, d, e, f, g, h)
  TAUTNN_MEMBERS(9, a, b, c, d, e, f, g, h, i)
  TAUTNN_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
  TAUTNN_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
  TAUTNN_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  TAUTNN_MEMBERS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  TAUTNN_MEMBERS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  TAUTNN_MEMBERS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  TAUTNN_MEMBERS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  TAUTNN_MEMBERS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  TAUTNN_MEMBERS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  TAUTNN_MEMBERS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  TAUTNN_MEMBERS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  TAUTNN_MEMBERS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  TAUTNN_MEMBERS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  TAUTNN_MEMBERS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  TAUTNN_MEMBERS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
  TAUTNN_MEMBERS(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
  TAUTNN_MEMBERS(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z)
  TAUTNN_MEMBERS(27, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
                 A)
  TAUTNN_MEMBERS(28, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
                 A, B)
  TAUTNN_MEMBERS(29, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
                 A, B, C)
  TAUTNN_MEMBERS(30, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
                 A, B, C, D)
  TAUTNN_MEMBERS(31, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
                 A, B, C, D, E)
  TAUTNN_MEMBERS(32, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
                 A, B, C, D, E, F)
  // clang-format on
#undef TAUTNN_MEMBERS
}

constexpr bool is_name_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// The last identifier of the template argument that `signature` spells out, leaving out what
/// stands in further angle brackets after it.
constexpr std::string_view last_name_in(std::string_view signature) {
  // g++ and clang end in "= argument]", and MSVC in "<argument>(void)".
  std::size_t end = signature.size() - (signature.ends_with("(void)") ? 7 : 1);
  for (int depth = 0; depth > 0 || !is_name_character(signature[end - 1]); --end) {
    if (signature[end - 1] == '>') ++depth;
    if (signature[end - 1] == '<') --depth;
  }
  std::size_t begin = end;
  while (is_name_character(signature[begin - 1])) --begin;
  return signature.substr(begin, end - begin);
}

template <class T>
constexpr auto spell_type() {
  return std::string_view{TAUTNN_SIGNATURE};
}

/// The name of a class, without its namespace and template arguments.
template <class T>
inline constexpr std::string_view type_name = last_name_in(spell_type<T>());

// clang takes the address of a member as a template argument only inside a class. nvcc spells
// it as a byte offset if it has lost its type.
template <class Member>
struct Address {
  const Member* pointer;
};

template <class Member>
constexpr Address<Member> address(const Member* pointer) {
  return {pointer};
}

template <auto Member>
constexpr auto spell_member() {
  return std::string_view{TAUTNN_SIGNATURE};
}

template <class T>
inline constexpr T specimen{};

template <class T, std::size_t I>
inline constexpr std::string_view member_name =
    last_name_in(spell_member<address(get<I>(member_addresses(specimen<T>)))>());

}  // namespace tautnn::detail
