// Whether a class that we know nothing about can be taken apart into its members.
#pragma once

#include <type_traits>
#include <utility>

#include "tautnn/graph/reflection.hpp"

namespace tautnn::detail {

template <class Derived>
struct AnyBaseOf {
  template <class Base>
    requires(std::is_base_of_v<Base, Derived> && !std::is_same_v<Base, Derived>)
  operator Base() const;
};

/// A first member that can be made from anything looks like a base, which errs on the safe side.
template <class T>
concept HasBase = requires { T{AnyBaseOf<T>{}}; };

/// Counting stops early at a member that has several ways to be made from anything.
template <class T>
concept HasUncountedMember = takes_around_braces<T>(
    std::make_index_sequence<initializer_count<T>()>{}, std::index_sequence<>{});

/// `member_addresses` compiles for such a class, and gives every member.
template <class T>
concept IsPlainStruct = std::is_class_v<T> && std::is_aggregate_v<T> && requires { T{}; } &&
                        !HasBase<T> && !HasUncountedMember<T> && member_count<T> <= max_members;

}  // namespace tautnn::detail
