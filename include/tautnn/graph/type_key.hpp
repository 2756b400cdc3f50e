// A type stored in a constexpr value, and read back.
//
// A plan is an array, because forward() may loop, but its steps are of different types. Each step
// holds the address of a variable that belongs to its type. Taking that address defines a friend
// function from the address to the type. The mapping never changes, and a key cannot exist before
// its function, so nothing depends on the order of instantiation.
#pragma once

#include <type_traits>

#include "tautnn/support/portability.hpp"

namespace tautnn::detail {

using TypeKey = const char*;

template <class T>
inline constexpr char type_anchor = 0;

template <TypeKey Key>
struct KeyLookup {
  template <class Unused>
  friend auto recall(KeyLookup, Unused);
};

template <class T>
struct KeyEntry {
  static constexpr TypeKey key = &type_anchor<T>;

  template <class Unused>
  friend auto recall(KeyLookup<key>, Unused) {
    return std::type_identity<T>{};
  }
};

template <class T>
inline constexpr TypeKey key_of = KeyEntry<T>::key;

template <TypeKey Key>
using TypeOf = typename decltype(recall(KeyLookup<Key>{}, 0))::type;

}  // namespace tautnn::detail
