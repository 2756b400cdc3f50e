// Joining two branches in a class model's forward(): +, -, * and cat.
#pragma once

#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"

namespace tautnn {
namespace detail {

/// A layer of two inputs. Its backward pass writes `a.grad()` before `b.grad()`, which adds to it
/// when both are the same value.
template <class Self>
struct Elementwise : BuiltIn<Self> {
  template <class A, class B>
  using SecondFor = A;
  template <class A, class B>
  using OutputOf = A;
  static constexpr bool fuses = true;
  static constexpr Order order = Order::any;
};

struct Add : Elementwise<Add> {
  static constexpr void forward(auto pass, auto a, auto b, auto y) { pass.assign(y, a + b); }

  static constexpr void backward(auto pass, auto a, auto b, auto y) {
    pass.assign(a.grad(), y.grad());
    pass.assign(b.grad(), y.grad());
  }
};

struct Subtract : Elementwise<Subtract> {
  static constexpr void forward(auto pass, auto a, auto b, auto y) { pass.assign(y, a - b); }

  static constexpr void backward(auto pass, auto a, auto b, auto y) {
    pass.assign(a.grad(), y.grad());
    pass.assign(b.grad(), -y.grad());
  }
};

struct Multiply : Elementwise<Multiply> {
  static constexpr void forward(auto pass, auto a, auto b, auto y) { pass.assign(y, a * b); }

  static constexpr void backward(auto pass, auto a, auto b, auto y) {
    pass.assign(a.grad(), y.grad() * b);
    pass.assign(b.grad(), y.grad() * a);
  }
};

struct Concatenate : BuiltIn<Concatenate> {
  template <class A, class B>
  using SecondFor = typename A::template WithColumns<B::columns>;
  template <class A, class B>
  using OutputOf = typename A::template WithColumns<A::columns + B::columns>;

  template <class A, class B>
  static constexpr void forward(auto pass, A a, B b, auto y) {
    pass.assign(ops::columns<0, A::Columns::value>(y), a);
    pass.assign(ops::columns<A::Columns::value, B::Columns::value>(y), b);
  }

  template <class A, class B>
  static constexpr void backward(auto pass, A a, B b, auto y) {
    pass.assign(a.grad(), ops::columns<0, A::Columns::value>(y.grad()));
    pass.assign(b.grad(), ops::columns<A::Columns::value, B::Columns::value>(y.grad()));
  }
};

template <class A, class B>
concept ValueAndNumber =
    (is_value<A> && std::is_arithmetic_v<B>) || (std::is_arithmetic_v<A> && is_value<B>);

template <class A, class B>
constexpr auto refuse_number(A a, [[maybe_unused]] B b) {
  if constexpr (is_value<A>) {
    a.tracer->template reject<fault::ArithmeticWithNumber<B>>(a.tracer->latest_member);
    return a;
  } else {
    return refuse_number(b, a);
  }
}

}  // namespace detail

/// The element-wise sum of two branches of one shape.
template <class A, class B>
constexpr auto operator+(Value<A> a, Value<B> b) {
  return detail::join<detail::Add>(a, b);
}

/// The element-wise difference of two branches of one shape.
template <class A, class B>
constexpr auto operator-(Value<A> a, Value<B> b) {
  return detail::join<detail::Subtract>(a, b);
}

/// The element-wise product of two branches of one shape.
template <class A, class B>
constexpr auto operator*(Value<A> a, Value<B> b) {
  return detail::join<detail::Multiply>(a, b);
}

// clang-format off
template <class A, class B> constexpr auto& operator+=(Value<A>& a, Value<B> b) { return a = a + b; }
template <class A, class B> constexpr auto& operator-=(Value<A>& a, Value<B> b) { return a = a - b; }
template <class A, class B> constexpr auto& operator*=(Value<A>& a, Value<B> b) { return a = a * b; }

// These only explain why `x * 0.5` is refused.
template <class A, class B> requires detail::ValueAndNumber<A, B>
constexpr auto operator+(A a, B b) { return detail::refuse_number(a, b); }
template <class A, class B> requires detail::ValueAndNumber<A, B>
constexpr auto operator-(A a, B b) { return detail::refuse_number(a, b); }
template <class A, class B> requires detail::ValueAndNumber<A, B>
constexpr auto operator*(A a, B b) { return detail::refuse_number(a, b); }
template <class A, class B> requires detail::ValueAndNumber<A, B>
constexpr auto operator/(A a, B b) { return detail::refuse_number(a, b); }
// clang-format on

/// Branches side by side along their last axis, like `torch.cat(..., dim=-1)`.
template <class A, class B, class... More>
constexpr auto cat(Value<A> a, Value<B> b, Value<More>... more) {
  const auto joined = detail::join<detail::Concatenate>(a, b);
  if constexpr (sizeof...(more) == 0) {
    return joined;
  } else {
    return cat(joined, more...);
  }
}

}  // namespace tautnn
