// The primitives that all math is written in, over any back end.
#pragma once

#include <limits>
#include <type_traits>

#include "tautnn/formulas/checks.hpp"
#include "tautnn/formulas/destination.hpp"
#include "tautnn/formulas/jobs.hpp"
#include "tautnn/formulas/sizes.hpp"
#include "tautnn/formulas/slices.hpp"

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

/// Number `n` of the products that `multiply_each` stores.
template <class A>
TAUTNN_FN A nth_product(A a, std::size_t n) {
  auto& left = a.formula.left.matrix;
  auto& right = a.formula.right.matrix;
  a.matrix.data += n * a.matrix.rows * a.matrix.stride;
  left.data += n * left.rows * left.stride;
  right.data += n * right.rows * right.stride;
  return a;
}

template <class Engine, class A>
concept MultipliesEach = requires(const Engine& engine, A a) { engine.multiply_each(1, a); };

/// An `Engine` gives `map`, `multiply`, `gather`, `scatter`, `sum_columns`, `reduce_rows`, `total`
/// and `generate`, over Assignments. A formula may read its own destination, at the element being
/// written. Sizes are checked during compilation, and with `Checked` the rest at run time.
template <class Engine, bool Checked = false>
struct Primitives {
  Engine engine;

  /// Stores a formula or a number, with broadcasting.
  template <class D, class E>
  TAUTNN_INLINE constexpr void assign([[maybe_unused]] const D& target,
                                      [[maybe_unused]] const E& e) const {
    if constexpr (!std::is_same_v<D, Discard>) {
      // Not const, here and in the kernels: g++ keeps a const aggregate on the stack.
      auto a = assignment(target, e);
      using A = decltype(a);
      if (!can_assign(a)) return;
      if constexpr (A::Source::products == 0) {
        engine.map(a);
      } else {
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

  /// Stores `count` bare products. The arguments are the first, and in each of the three matrices
  /// the next follows without a gap.
  template <class D, class A, class B>
  TAUTNN_INLINE constexpr void multiply_each([[maybe_unused]] std::size_t count,
                                             [[maybe_unused]] const D& target,
                                             [[maybe_unused]] Product<A, B> product) const {
    if constexpr (!std::is_same_v<D, Discard>) {
      auto a = unfused(target, product);
      static_assert(product_fits<decltype(a.matrix), Product<A, B>>);
      if constexpr (MultipliesEach<Engine, decltype(a)>) {
        engine.multiply_each(count, a);
      } else {
        for (std::size_t i = 0; i < count; ++i) engine.multiply(nth_product(a, i));
      }
    }
  }

  /// Element-wise assignments of one size, in order but in a single loop:
  /// `assign_all(assignment(a, ...), assignment(b, ...))`.
  template <class First, class... Rest>
  TAUTNN_INLINE constexpr void assign_all(const First& first, const Rest&... rest) const {
    static_assert((First::Source::products + ... + Rest::Source::products) == 0,
                  "tautnn: a matmul or gather needs an assign of its own, not assign_all");
    static_assert((may_have_size<typename Rest::Target, typename First::Target::Rows,
                                 typename First::Target::Columns> &&
                   ...),
                  "tautnn: the destinations of assign_all must be of one size");
    if (can_assign(first, rest...)) engine.map(first, rest...);
  }

  /// Sums each row r of `source` into row `indices[r]` of the target, whose other rows get zero.
  template <class D, class Indices, class Source>
  TAUTNN_INLINE constexpr void scatter_rows([[maybe_unused]] const D& target,
                                            [[maybe_unused]] const Indices& indices,
                                            [[maybe_unused]] const Source& source) const {
    if constexpr (!std::is_same_v<D, Discard>) {
      const auto zeros = unfused(target, 0);
      static_assert(may_match<typename Source::Columns, decltype(zeros.matrix.columns)> &&
                        is_one<typename Indices::Columns> && Indices::contiguous,
                    "tautnn: scatter_rows takes one column of indices, and rows as wide as the "
                    "destination's");
      if constexpr (Checked) {
        if (!checks::can_scatter(zeros.matrix, node(indices).matrix, node(source).matrix)) return;
      }
      if (!zeros.adding()) assign(zeros.matrix, 0);
      engine.scatter(zeros.matrix, node(indices).matrix, node(source).matrix);
    }
  }

  /// The sum of each column, into one row. A destination of one element gets the sum of all.
  template <class D, class E>
  TAUTNN_INLINE constexpr void column_sums([[maybe_unused]] const D& target,
                                           [[maybe_unused]] const E& e) const {
    if constexpr (!std::is_same_v<D, Discard>) {
      auto a = unfused(target, e);
      if constexpr (is_one<decltype(a.matrix.columns)>) {
        total(target, e);
      } else if (can_reduce(a, Index<1>{}, extents_of(a.formula).columns)) {
        engine.sum_columns(a);
      }
    }
  }

  /// The sum of each row, into one column.
  template <class D, class E>
  TAUTNN_INLINE constexpr void row_sums(const D& target, const E& e) const {
    reduce_rows(Sum{}, target, e);
  }

  /// The largest element of each row, into one column.
  template <class D, class E>
  TAUTNN_INLINE constexpr void row_maxima(const D& target, const E& e) const {
    reduce_rows(Maximum{}, target, e);
  }

  /// The sum of all elements, into a matrix of one element.
  template <class D, class E>
  TAUTNN_INLINE constexpr void total([[maybe_unused]] const D& target,
                                     [[maybe_unused]] const E& e) const {
    if constexpr (!std::is_same_v<D, Discard>) {
      auto a = unfused(target, e);
      if (can_reduce(a, Index<1>{}, Index<1>{})) engine.total(a);
    }
  }

  /// Jobs of which none reads what another writes, and at most one is a reduction. A GPU takes them
  /// in one launch.
  template <class... Jobs>
  TAUTNN_INLINE constexpr void at_once(Jobs... jobs) const {
    if constexpr (requires { Engine::shares_launches; })
      engine.at_once(jobs...);
    else
      (run(jobs), ...);
  }

  /// Sets element i of a contiguous matrix to `function(i)`.
  template <class M, class Function>
  TAUTNN_INLINE constexpr void generate(const M& target, const Function& function) const {
    static_assert(M::contiguous);
    engine.generate(target.data, times(target.rows, target.columns), function);
  }

 private:
  template <JobKind Kind, class D, class E>
  TAUTNN_INLINE constexpr void run(const Job<Kind, D, E>& job) const {
    if constexpr (Kind == JobKind::assign) assign(job.target, job.formula);
    if constexpr (Kind == JobKind::column_sums) column_sums(job.target, job.formula);
    if constexpr (Kind == JobKind::total) total(job.target, job.formula);
  }

  template <class... As>
  static TAUTNN_INLINE constexpr bool can_assign([[maybe_unused]] const As&... assignments) {
    static_assert((assignment_fits<As> && ...),
                  "tautnn: a formula's matrices must have the size of its destination, or a single "
                  "row or column");
    if constexpr (Checked) return checks::can_assign(assignments...);
    return true;
  }

  /// Whether `a` reduces a sound formula to a destination of `rows` by `columns`.
  template <class A, class R, class C>
  static TAUTNN_INLINE constexpr bool can_reduce([[maybe_unused]] const A& a,
                                                 [[maybe_unused]] R rows,
                                                 [[maybe_unused]] C columns) {
    static_assert(A::Source::products == 0,
                  "tautnn: a reduction cannot hold a matmul or gather; assign that first");
    static_assert(may_have_size<typename A::Target, R, C>,
                  "tautnn: a reduction's destination must have one element for each result");
    if constexpr (Checked) {
      const auto size = extents_of(a.formula);
      return checks::broadcasts_to(a.formula, size.rows, size.columns) &&
             checks::has_size(a.matrix, rows, columns);
    }
    return true;
  }

  template <class Join, class D, class E>
  TAUTNN_INLINE constexpr void reduce_rows([[maybe_unused]] Join join,
                                           [[maybe_unused]] const D& target,
                                           [[maybe_unused]] const E& e) const {
    if constexpr (!std::is_same_v<D, Discard>) {
      auto a = unfused(target, e);
      if (can_reduce(a, extents_of(a.formula).rows, Index<1>{})) engine.reduce_rows(join, a);
    }
  }

  template <class D, class E>
  static TAUTNN_INLINE constexpr auto unfused(const D& target, const E& e) {
    static_assert(std::is_same_v<decltype(destination(target).finish), Unchanged>,
                  "tautnn: a layer that reduces into y or x.grad() cannot declare `fuses`");
    return assignment(target, e);
  }
};

}  // namespace tautnn::ops
