// Arithmetic and comparisons in a forward(), on values and plain numbers, with broadcasting.
#pragma once

#include "tautnn/ops/broadcast.hpp"

namespace tautnn {
namespace detail {

// In the backward pass one operand is a dual number, so each has a type of its own.
// clang-format off
struct Add : Map<Add> {
  static constexpr bool linear = true, adds = true;
  static TAUTNN_FN auto value(auto a, auto b) { return a + b; }
};
struct Subtract : Map<Subtract> {
  static constexpr bool linear = true;
  static TAUTNN_FN auto value(auto a, auto b) { return a - b; }
};
struct Negate : Map<Negate> {
  static constexpr bool linear = true;
  static TAUTNN_FN auto value(auto x) { return -x; }
};
struct Multiply : Map<Multiply> { static TAUTNN_FN auto value(auto a, auto b) { return a * b; } };
struct Divide : Map<Divide> {
  template <class A, class B>
  static TAUTNN_FN auto value(A a, B b) {
    // Constant evaluation refuses this, even on the side that a `where` does not take.
    if constexpr (math::Real<A> && math::Real<B>) {
      if (TAUTNN_IS_CONSTANT_EVALUATED() && b == 0)
        return a > 0 ? math::infinity<A> : a < 0 ? -math::infinity<A> : math::not_a_number<A>;
    }
    return a / b;
  }
};

/// Gives 1 or 0, and no gradient.
template <class Self>
struct Comparison : Map<Self> {
  static constexpr unsigned constant_operands = 0b11;
  template <class V>
  static TAUTNN_FN V value(V a, V b) { return math::select(Self::holds(a, b), V(1), V(0)); }
};

struct Less : Comparison<Less> { static TAUTNN_FN auto holds(auto a, auto b) { return a < b; } };
struct LessEqual : Comparison<LessEqual> { static TAUTNN_FN auto holds(auto a, auto b) { return a <= b; } };
struct Equal : Comparison<Equal> { static TAUTNN_FN auto holds(auto a, auto b) { return a == b; } };

struct Where : Map<Where> {
  static constexpr unsigned constant_operands = 0b1;
  template <class V>
  static TAUTNN_FN auto value(V condition, auto a, auto b) { return math::select(condition == V(0), b, a); }
};

}  // namespace detail

template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator+(const A& a, const B& b) { return detail::apply_map<detail::Add>(a, b); }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator-(const A& a, const B& b) { return detail::apply_map<detail::Subtract>(a, b); }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator*(const A& a, const B& b) { return detail::apply_map<detail::Multiply>(a, b); }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator/(const A& a, const B& b) { return detail::apply_map<detail::Divide>(a, b); }
template <class S> constexpr auto operator-(Value<S> x) { return detail::Negate{}(x); }

template <class S, detail::IsOperand B> constexpr auto& operator+=(Value<S>& a, const B& b) { return a = a + b; }
template <class S, detail::IsOperand B> constexpr auto& operator-=(Value<S>& a, const B& b) { return a = a - b; }
template <class S, detail::IsOperand B> constexpr auto& operator*=(Value<S>& a, const B& b) { return a = a * b; }
template <class S, detail::IsOperand B> constexpr auto& operator/=(Value<S>& a, const B& b) { return a = a / b; }

// A comparison gives 1 where it holds and 0 elsewhere, for `where` or to multiply by.
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator<(const A& a, const B& b) { return detail::apply_map<detail::Less>(a, b); }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator<=(const A& a, const B& b) { return detail::apply_map<detail::LessEqual>(a, b); }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator>(const A& a, const B& b) { return b < a; }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator>=(const A& a, const B& b) { return b <= a; }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator==(const A& a, const B& b) { return detail::apply_map<detail::Equal>(a, b); }
template <class A, class B> requires detail::MapOperands<A, B>
constexpr auto operator!=(const A& a, const B& b) { return 1 - detail::apply_map<detail::Equal>(a, b); }

/// `a` where the condition is not 0, and `b` elsewhere: `where(x > 0, x, 0.1 * x)`.
template <class S, detail::IsOperand A, detail::IsOperand B>
constexpr auto where(Value<S> condition, const A& a, const B& b) {
  return detail::apply_map<detail::Where>(condition, a, b);
}

// Not, and, or of conditions, as PyTorch and as C++ spell them.
template <class S> constexpr auto operator~(Value<S> x) { return detail::apply_map<detail::Equal>(x, 0); }
template <class A, class B> constexpr auto operator&(Value<A> a, Value<B> b) { return where(a, 1 - ~b, 0); }
template <class A, class B> constexpr auto operator|(Value<A> a, Value<B> b) { return where(a, 1, 1 - ~b); }
template <class S> constexpr auto operator!(Value<S> x) { return ~x; }
template <class A, class B> constexpr auto operator&&(Value<A> a, Value<B> b) { return a & b; }
template <class A, class B> constexpr auto operator||(Value<A> a, Value<B> b) { return a | b; }
// clang-format on

}  // namespace tautnn
