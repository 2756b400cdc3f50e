// The primitives that all math is written in, over any back end.
#pragma once

#include <limits>
#include <type_traits>
#include <utility>

#include "tautnn/backends/destination.hpp"

namespace tautnn::ops {

// The ways in which a reduction joins elements.

struct Sum {
  template <class V>
  TAUTNN_FN V operator()(V a, V b) const {
    return a + b;
  }
  template <class T>
  static constexpr T start = 0;
};

struct Maximum {
  template <class V>
  TAUTNN_FN V operator()(V a, V b) const {
    return math::at_least(a, b);
  }
  template <class T>
  static constexpr T start = std::numeric_limits<T>::lowest();
};

/// `scatter` for an engine whose memory the host can read.
template <class Engine, class M, class Indices, class Source>
constexpr void scatter_row_by_row(const M& target, const Indices& indices, const Source& source) {
  for (std::size_t row = 0; row < source.rows; ++row) {
    const auto index = static_cast<std::size_t>(indices.data[row]);
    Engine::map(assignment(rows(target, index, Index<1>{}), std::true_type{},
                           node(rows(source, row, Index<1>{}))));
  }
}

/// Whether two extents can be equal. Only run time knows a batch's, but it is never an `Index<1>`.
template <class A, class B>
inline constexpr bool may_match =
    std::is_same_v<A, B> || (!(Fixed<A> && Fixed<B>) && !is_one<A> && !is_one<B>);

/// Whether a product's factors fit each other, and it has the size of the matrix `Target`. Engines
/// compute it in the destination's place, so it cannot be broadcast.
template <class Target, class P>
inline constexpr bool product_fits =
    may_match<decltype(std::declval<P>().left.columns()),
              decltype(std::declval<P>().right.rows())> &&
    may_match<decltype(std::declval<P>().left.rows()), typename Target::Rows> &&
    may_match<decltype(std::declval<P>().right.columns()), typename Target::Columns>;

/// An `Engine` gives `map`, `multiply`, `gather`, `scatter`, `sum_columns`, `reduce_rows`, `total`
/// and `generate`, over Assignments. A formula may read its own destination, at the element being
/// written.
template <class Engine>
struct Primitives {
  Engine engine;

  /// Stores a formula or a number, with broadcasting.
  template <class D, class E>
  TAUTNN_INLINE constexpr void assign([[maybe_unused]] const D& target,
                                      [[maybe_unused]] const E& e) const {
    if constexpr (!std::is_same_v<D, Discard>) {
      // Not const, here and in the kernels: g++ keeps a const aggregate on the stack.
      auto a = assignment(target, e);
      if constexpr (decltype(a.formula)::products == 0) {
        engine.map(a);
      } else {
        using A = decltype(a);
        static_assert(A::Source::products == 1, "tautnn: a formula can hold one product");
        static_assert(!A::may_add || is_bare_product<typename A::Source>,
                      "tautnn: a gradient can be a product or element-wise, but not both");
        if constexpr (requires { product_in(a.formula).sources; }) {
          engine.gather(a);
        } else {
          static_assert(product_fits<typename A::Target, decltype(product_in(a.formula))>,
                        "tautnn: a matmul must take [n, k] and [k, m] to a destination of [n, m]; "
                        "to broadcast it, assign it to a Temporary first");
          engine.multiply(a);
        }
      }
    }
  }

  /// Element-wise assignments of one size, in order but in a single loop:
  /// `assign_all(assignment(a, ...), assignment(b, ...))`.
  template <class... Assignments>
  TAUTNN_INLINE constexpr void assign_all(const Assignments&... assignments) const {
    engine.map(assignments...);
  }

  /// Sums each row r of `source` into row `indices[r]` of the target, whose other rows get zero.
  template <class D, class Indices, class Source>
  TAUTNN_INLINE constexpr void scatter_rows([[maybe_unused]] const D& target,
                                            [[maybe_unused]] const Indices& indices,
                                            [[maybe_unused]] const Source& source) const {
    if constexpr (!std::is_same_v<D, Discard>) {
      const auto zeros = unfused(target, 0);
      if (!zeros.adding()) assign(zeros.matrix, 0);
      engine.scatter(zeros.matrix, node(indices).matrix, node(source).matrix);
    }
  }

  /// The sum of each column, into one row.
  template <class D, class E>
  TAUTNN_INLINE constexpr void column_sums([[maybe_unused]] const D& target,
                                           [[maybe_unused]] const E& e) const {
    if constexpr (!std::is_same_v<D, Discard>) engine.sum_columns(unfused(target, e));
  }

  /// The sum of each row, into one column.
  template <class D, class E>
  TAUTNN_INLINE constexpr void row_sums(const D& target, const E& e) const {
    engine.reduce_rows(Sum{}, unfused(target, e));
  }

  /// The largest element of each row, into one column.
  template <class D, class E>
  TAUTNN_INLINE constexpr void row_maxima(const D& target, const E& e) const {
    engine.reduce_rows(Maximum{}, unfused(target, e));
  }

  /// The sum of all elements, into a matrix of one element.
  template <class D, class E>
  TAUTNN_INLINE constexpr void total(const D& target, const E& e) const {
    engine.total(unfused(target, e));
  }

  /// Sets element i of a contiguous matrix to `function(i)`.
  template <class M, class Function>
  TAUTNN_INLINE constexpr void generate(const M& target, const Function& function) const {
    static_assert(M::contiguous);
    engine.generate(target.data, times(target.rows, target.columns), function);
  }

 private:
  template <class D, class E>
  static TAUTNN_INLINE constexpr auto unfused(const D& target, const E& e) {
    static_assert(std::is_same_v<decltype(destination(target).finish), Unchanged>,
                  "tautnn: a layer that reduces into y or x.grad() cannot declare `fuses`");
    return assignment(target, e);
  }
};

}  // namespace tautnn::ops
