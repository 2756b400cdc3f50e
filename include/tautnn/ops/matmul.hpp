// The matrix product of two values.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/ops/broadcast.hpp"
#include "tautnn/ops/linear.hpp"

namespace tautnn {
namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct matmul : Function<matmul<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

/// x W + b, for a weight and perhaps a bias that are values without a batch axis.
template <class Out, std::size_t In>
struct SharedProduct : BuiltIn<SharedProduct<Out, In>> {
  using Dense = Linear<In, Out::columns>;
  template <class...>
  using OutputOf = Out;
  template <class S>
  static constexpr std::size_t multiply_adds = Dense::template multiply_adds<S>;
  static constexpr bool fuses = true, takes_views = true;

  static TAUTNN_INLINE constexpr void forward(auto pass, auto x, auto weight, auto y) {
    Dense::forward(pass, x, y, weight);
  }
  static TAUTNN_INLINE constexpr void forward(auto pass, auto x, auto weight, auto bias, auto y) {
    Dense::forward(pass, x, y, weight, bias);
  }
  static constexpr void backward(auto pass, auto x, auto weight, auto y) {
    gradients(pass, x, y, weight);
  }
  static constexpr void backward(auto pass, auto x, auto weight, auto bias, auto y) {
    gradients(pass, x, y, weight, bias);
  }

 private:
  /// `x` and `weight` may be one value, whose gradient `x` must write before `weight` adds to it.
  static constexpr void gradients(auto pass, auto x, auto y, auto weight, auto... bias) {
    const auto fixed = [](auto m) { return ops::variable(ops::node(m).matrix, ops::Discard{}); };
    Dense::backward(pass, x, y, fixed(weight));
    Dense::backward(pass, fixed(x), y, weight, bias...);
  }
};

template <class X, class W, class... Bias>
constexpr auto shared_product(Value<X> x, Value<W> weight, Value<Bias>... bias) {
  using Op = SharedProduct<typename X::template WithColumns<W::columns>, X::columns>;
  const Value<X> rows = arranged(x, false);
  return record<Op>(none, rows, arranged(weight, false), bias...);
}

/// [..., M, K] times [..., K, N], for each index of the axes before.
template <class Out, std::size_t M, std::size_t K, std::size_t N>
struct BatchedProduct : BuiltIn<BatchedProduct<Out, M, K, N>> {
  template <class...>
  using OutputOf = Out;
  template <class>
  static constexpr std::size_t multiply_adds = Out::size * K;

  static constexpr void forward(auto pass, auto a, auto b, auto y) {
    pass.multiply_each(a.rows / M, first<M>(y), matmul(first<M>(a), first<K>(b)));
  }

  static constexpr void backward(auto pass, auto a, auto b, auto y) {
    const auto dy = first<M>(y.grad());
    pass.multiply_each(a.rows / M, first<M>(a.grad()), matmul(dy, transpose(first<K>(b))));
    pass.multiply_each(a.rows / M, first<K>(b.grad()), matmul(transpose(first<M>(a)), dy));
  }

 private:
  template <std::size_t Rows>
  static constexpr auto first(const auto& m) {
    return ops::rows_from(m, 0, Index<Rows>{});
  }
};

/// The axes before the matrices of `S`, with sizes of 1 in their place.
template <class S>
using Stacking = Resized<Resized<S, S::rank - 1, 1>, S::rank - 2, 1>;

template <class A, class B>
constexpr bool can_multiply() {
  if constexpr (!B::batched && (B::rank == 1 || B::rank == 2)) {
    return A::rank > 0 && A::columns == B::extents[0];
  } else if constexpr (A::rank < 2 || B::rank < 2) {
    return false;
  } else {
    using Stack = Broadcast<Stacking<A>, Stacking<B>>;
    return A::columns == B::extents[B::rank - 2] && broadcasts_to<Stacking<A>, Stack>() &&
           broadcasts_to<Stacking<B>, Stack>();
  }
}

template <class A, class B>
constexpr auto multiplied(Value<A> a, Value<B> b) {
  if constexpr (!B::batched && B::rank == 1) {
    return squeezed<A::rank - 1>(shared_product(a, reshaped_to<Unbatched<B::size, 1>>(b)));
  } else if constexpr (!B::batched && B::rank == 2) {
    return shared_product(a, b);
  } else {
    using Stack = Broadcast<Stacking<A>, Stacking<B>>;
    constexpr std::size_t rank = Stack::rank, rows = A::extents[A::rank - 2];
    using Out = Resized<Resized<Stack, rank - 2, rows>, rank - 1, B::columns>;
    const auto stacked = [](auto x) {
      return batched_like<Stack>(expanded<Stack, rank - 2>(arranged(with_rank<rank>(x), false)));
    };
    const auto left = stacked(a);
    return record<BatchedProduct<Out, rows, A::columns, B::columns>>(none, left, stacked(b));
  }
}

/// The second operand that would suit `A`, for an error.
template <class A, class B>
auto right_for() {
  if constexpr (!B::batched && B::rank <= 1)
    return Unbatched<A::columns>{};
  else if constexpr (A::rank < 2 || (!B::batched && B::rank == 2))
    return Unbatched<A::columns, B::columns>{};
  else
    return Resized<Resized<A, A::rank - 2, A::columns>, A::rank - 1, B::columns>{};
}

}  // namespace detail

/// `a @ b`: [..., M, K] times [..., K, N], with the axes before the matrices broadcast. Either side
/// may be a Parameter, and then the right one may be a vector or the left one a single row.
template <class A, class B>
constexpr auto matmul(Value<A> a, Value<B> b) {
  using Name = detail::named::matmul<>;
  if constexpr (detail::can_multiply<A, B>()) {
    return detail::record_composite<Name>(
        detail::none, [&] { return detail::multiplied(a, b); }, a, b);
  } else {
    if constexpr (A::rank < 2 && B::batched)  // A batch of rows is not a batch of matrices.
      detail::reject<fault::WrongOperand<Name, typename A::template With<1, A::size>, A>>(a);
    else
      detail::reject<fault::WrongOperand<Name, decltype(detail::right_for<A, B>()), B>>(b);
    return Value<typename A::template WithColumns<B::columns>>{a.tracer, a.id};
  }
}

}  // namespace tautnn
