// The lazy formulas that layers, losses and optimizers are written in. They only describe: each
// back end turns a whole formula into one loop, one xtensor expression or one device call.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/matrix.hpp"
#include "tautnn/math/elementary.hpp"
#include "tautnn/support/pack.hpp"

namespace tautnn::ops {

// Every node says how many matrices and products it holds, and whether it is `cheap`: so short that
// a kernel may repeat its code for each register of a tile.

template <class T>
struct Constant {
  using Element = T;
  static constexpr std::size_t matrices = 0, products = 0;
  static constexpr bool cheap = true;
  T value;
};

template <class M>
struct Read {
  using Element = typename M::Element;
  static constexpr std::size_t matrices = 1, products = 0;
  static constexpr bool cheap = true;
  M matrix;
};

/// A matrix as a factor of a product.
template <class M, bool Transposed>
struct Factor {
  static constexpr bool transposed = Transposed;
  M matrix;

  TAUTNN_FN auto rows() const {
    if constexpr (Transposed)
      return matrix.columns;
    else
      return matrix.rows;
  }
  TAUTNN_FN auto columns() const {
    if constexpr (Transposed)
      return matrix.rows;
    else
      return matrix.columns;
  }
  TAUTNN_FN std::size_t offset(std::size_t row, std::size_t column) const {
    return Transposed ? matrix.offset(column, row) : matrix.offset(row, column);
  }
};

template <class A, class B>
struct Product {
  using Element = typename decltype(A::matrix)::Element;
  static constexpr std::size_t matrices = 0, products = 1;
  static constexpr bool cheap = true;
  A left;
  B right;
};

/// Counts as a product: a back end may store it first, and apply the rest of the formula after.
template <std::size_t Group, class Function, class First, class... Rest>
struct Gather {
  using Element = typename First::Element;
  static constexpr std::size_t matrices = 0, products = 1, group = Group;
  static constexpr bool cheap = true;
  Function function;
  detail::Pack<First, Rest...> sources;
};

template <class Function, class T, class... Arguments>
struct Formula {
  using Element = T;
  static constexpr std::size_t matrices = (Arguments::matrices + ...);
  static constexpr std::size_t products = (Arguments::products + ...);
  static constexpr bool cheap = requires { requires Function::cheap; } && (Arguments::cheap && ...);
  Function function;
  detail::Pack<Arguments...> arguments;
};

template <class P, class R, class C, class S>
TAUTNN_FN Read<Matrix<P, R, C, S>> node(const Matrix<P, R, C, S>& m) {
  return {m};
}

template <class Node>
  requires requires { Node::products; }
TAUTNN_FN Node node(const Node& already) {
  return already;
}

/// A matrix, a product or a formula.
template <class E>
concept Operand = requires(const E& e) { ops::node(e); };

template <class A, class B>
concept Operands = (Operand<A> && (Operand<B> || std::is_arithmetic_v<B>)) ||
                   (std::is_arithmetic_v<A> && Operand<B>);

template <class First, class... Rest>
struct ElementOf : ElementOf<Rest...> {};

template <Operand First, class... Rest>
struct ElementOf<First, Rest...> {
  using type = typename First::Element;
};

template <class T, class E>
TAUTNN_FN auto node_of(const E& e) {
  if constexpr (std::is_arithmetic_v<E>) {
    return Constant<T>{static_cast<T>(e)};
  } else {
    return ops::node(e);
  }
}

/// `function` of corresponding elements of the arguments, which may include plain numbers. For CUDA
/// it must be a named type whose call operator is a TAUTNN_FN template, not a lambda.
template <class Function, class... Arguments>
TAUTNN_FN auto map(Function function, const Arguments&... arguments) {
  using T = typename ElementOf<Arguments...>::type;
  return Formula<Function, T, decltype(node_of<T>(arguments))...>{function,
                                                                  {{node_of<T>(arguments)}...}};
}

template <class P, class R, class C, class S>
TAUTNN_FN Factor<Matrix<P, R, C, S>, true> transpose(const Matrix<P, R, C, S>& m) {
  return {m};
}

template <class P, class R, class C, class S>
TAUTNN_FN Factor<Matrix<P, R, C, S>, false> factor(const Matrix<P, R, C, S>& m) {
  return {m};
}

template <class M>
  requires(is_just_computed<M> || is_packed<M>)
TAUTNN_FN Factor<M, false> factor(const M& m) {
  return {m};
}

template <class M, bool Transposed>
TAUTNN_FN Factor<M, Transposed> factor(const Factor<M, Transposed>& already) {
  return already;
}

/// The matrix product. One side may be a `transpose`, and a formula may hold one product.
template <class A, class B>
TAUTNN_FN auto matmul(const A& a, const B& b) {
  return Product<decltype(factor(a)), decltype(factor(b))>{factor(a), factor(b)};
}

/// A matrix whose rows are computed from any rows of the sources, column by column. Row
/// `i * Group + j` is `function(i, j, source...)`, where `source(r)` reads row r in the columns at
/// hand, `source.zero()` is zero there, and `source.scalar(r)` is the first element of row r.
template <std::size_t Group = 1, class Function, class... Sources>
TAUTNN_FN auto gather(Function function, const Sources&... sources) {
  return Gather<Group, Function, decltype(node(sources).matrix)...>{function,
                                                                    {{node(sources).matrix}...}};
}

namespace function {

struct Cheap {
  static constexpr bool cheap = true;
};

// clang-format off
struct Plus : Cheap { template <class V> TAUTNN_FN V operator()(V a, V b) const { return a + b; } };
struct Minus : Cheap { template <class V> TAUTNN_FN V operator()(V a, V b) const { return a - b; } };
struct Times : Cheap { template <class V> TAUTNN_FN V operator()(V a, V b) const { return a * b; } };
struct Over : Cheap { template <class V> TAUTNN_FN V operator()(V a, V b) const { return a / b; } };
struct MultiplyAdd : Cheap { template <class V> TAUTNN_FN V operator()(V a, V b, V c) const { return math::multiply_add(a, b, c); } };
struct Negate : Cheap { template <class V> TAUTNN_FN V operator()(V x) const { return -x; } };
struct Square : Cheap { template <class V> TAUTNN_FN V operator()(V x) const { return x * x; } };
struct Sqrt : Cheap { template <class V> TAUTNN_FN V operator()(V x) const { return math::sqrt(x); } };
struct Exp { template <class V> TAUTNN_FN V operator()(V x) const { return math::exp(x); } };
struct Log { template <class V> TAUTNN_FN V operator()(V x) const { return math::log(x); } };
// clang-format on

}  // namespace function

// clang-format off
template <class A, class B> requires Operands<A, B>
TAUTNN_FN auto operator+(const A& a, const B& b) { return map(function::Plus{}, a, b); }
template <class A, class B> requires Operands<A, B>
TAUTNN_FN auto operator-(const A& a, const B& b) { return map(function::Minus{}, a, b); }
template <class A, class B> requires Operands<A, B>
TAUTNN_FN auto operator*(const A& a, const B& b) { return map(function::Times{}, a, b); }
template <class A, class B> requires Operands<A, B>
TAUTNN_FN auto operator/(const A& a, const B& b) { return map(function::Over{}, a, b); }
/// a * b + c, which waits less long for `a` and `b` than it would if the compiler chose.
template <Operand A, Operand B, Operand C>
TAUTNN_FN auto multiply_add(const A& a, const B& b, const C& c) { return map(function::MultiplyAdd{}, a, b, c); }
template <Operand E> TAUTNN_FN auto operator-(const E& e) { return map(function::Negate{}, e); }
template <Operand E> TAUTNN_FN auto square(const E& e) { return map(function::Square{}, e); }
template <Operand E> TAUTNN_FN auto sqrt(const E& e) { return map(function::Sqrt{}, e); }
template <Operand E> TAUTNN_FN auto exp(const E& e) { return map(function::Exp{}, e); }
template <Operand E> TAUTNN_FN auto log(const E& e) { return map(function::Log{}, e); }
// clang-format on

}  // namespace tautnn::ops
