// Every primitive as a lazy xtensor expression, and all but the smallest products in xtensor-blas.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/engines/xtensor/assign.hpp"
#include "tautnn/engines/xtensor/reduce.hpp"
#include "tautnn/formulas/long_batches.hpp"
#include "tautnn/formulas/primitives.hpp"
#include "tautnn/formulas/unfolding.hpp"
#include "tautnn/support/xtensor.hpp"

// The configuration must come first, or xtensor-blas 0.23 silently does without BLAS.
#include <xtensor-blas/xblas_config.hpp>
// Then the rest.
#include <xtensor-blas/xblas.hpp>

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class M>
auto adapt_contiguous(const M& m) {
  return tensor_view(m.data, std::array<std::size_t, 2>{m.rows, m.columns});
}

/// Room for `size` values until the next call on this thread. It only ever grows.
template <class T>
T* spare_values(std::size_t size) {
  thread_local std::vector<T> values;
  if (values.size() < size) values.resize(size);
  return values.data();
}

/// The counterpart of StackSums, for any size.
template <std::size_t Size>
struct HeapSums {
  static constexpr bool fit = true;
  double* values = spare_values<double>(Size);
};

/// Of a product's three sizes, one follows the batch and two are those of the weights.
template <class A>
constexpr std::size_t weights_in() {
  using Depth = decltype(ops::product_in(std::declval<A>().formula).left.columns());
  using Other = std::conditional_t<ops::Fixed<Depth>, Depth, typename A::Target::Rows>;
  return Other::value * A::Target::Columns::value;
}

/// A product this small is done sooner as a lazy expression than BLAS can be called.
template <class A>
inline constexpr bool is_lazy_product =
    TAUTNN_HAS_SIMD && weights_in<A>() <= 128 &&
    !decltype(ops::product_in(std::declval<A>().formula).right)::transposed;

struct XtensorEngine {
  template <class... As>
  static TAUTNN_INLINE void map(const As&... assignments) {
    assign_rows<Products::stored>(field_by_field(assignments)...);
  }

  template <class A>
  static void multiply(const A& a) {
    multiply_any_length<HeapSums>(a, [](const A& part) {
      if constexpr (is_lazy_product<A>)
        assign_rows<Products::computed>(part);
      else
        multiply_by_blas<XtensorEngine>(part);
    });
  }

  template <ops::OverWindows A>
  static void multiply(const A& a) {
    multiply_by_unfolding<XtensorEngine>(a);
  }

  /// Has `Engine` work on pieces of the windows that fit the second cache.
  template <class Engine, class A>
  static void multiply_by_unfolding(const A& a) {
    if constexpr (ops::LeftFactor<A>::transposed) {
      correlate_any_length<HeapSums>(
          a, [](const A& part, auto... range) { pieces<Engine>(part).correlate(range...); });
    } else {
      pieces<Engine>(a).convolve();
    }
  }

  /// Stores the bare product, and has `Maps` apply the rest of the formula.
  template <class Maps, class A>
  static void multiply_by_blas(const A& a) {
    const A rest = with_destination_kept(a);
    gemm(a);
    if constexpr (!ops::is_bare_product<typename A::Source>) Maps::map(rest);
  }

  template <class A>
  static TAUTNN_INLINE void gather(const A& a) {
    assign_rows<Products::computed>(a);
  }

  template <class... Matrices>
  static void scatter(const Matrices&... matrices) {
    scatter_on_host<XtensorEngine, HeapSums>(matrices...);
  }

  template <class A>
  static TAUTNN_INLINE void sum_columns(const A& a) {
    // Only a narrow sum is quick enough to gain from a second form, for few rows.
    if constexpr (kernels::width_of<typename A::Target::Columns> >
                  2 * kernels::native_lanes<typename A::Element>) {
      sum_each_column<true>(field_by_field(a));
    } else {
      kernels::sum_by_length<ops::terms_in_a_run>(ops::extents_of(a.formula).rows, a,
                                                  [](const A& own, auto is_long) TAUTNN_LAMBDA {
                                                    sum_each_column<is_long>(field_by_field(own));
                                                  });
    }
  }

  template <class Join, class A>
  static TAUTNN_INLINE void reduce_rows(Join join, const A& a) {
    reduce_each_row(join, field_by_field(a));
  }

  template <class A>
  static TAUTNN_INLINE void total(const A& a) {
    const auto size = ops::extents_of(a.formula);
    kernels::sum_by_length<2 * ops::terms_in_a_run>(ops::times(size.rows, size.columns), a,
                                                    [](const A& own, auto is_long) TAUTNN_LAMBDA {
                                                      sum_everything<is_long>(field_by_field(own));
                                                    });
  }

  template <class T, class Function>
  static void generate(T* to, std::size_t size, Function function) {
    auto target = tensor_view(to, std::array{size});
    xt::noalias(target) = xt::make_lambda_xfunction(
        [function](std::size_t i) { return static_cast<T>(function(i)); }, xt::arange(size));
  }

 private:
  template <class Engine, class A>
  static auto pieces(const A& a) {
    return ops::unfolding<std::size_t{1} << 16>(Engine{}, a, spare_values<typename A::Element>);
  }

  template <class A>
  static void gemm(const A& a) {
    using T = typename A::Element;
    const auto [left, right] = ops::product_in(a.formula);
    const T beta = a.adding() ? 1 : 0;
    if constexpr (A::Target::contiguous && decltype(left.matrix)::contiguous &&
                  decltype(right.matrix)::contiguous) {
      auto result = adapt_contiguous(a.matrix);
      xt::blas::gemm(adapt_contiguous(left.matrix), adapt_contiguous(right.matrix), result,
                     left.transposed, right.transposed, T{1}, beta);
    } else {
      // xt::blas::gemm would copy a slice of columns. The layer beneath it takes strides.
      const auto size = [](std::size_t n) { return static_cast<xt::blas_index_t>(n); };
      const auto flag = [](bool transposed) {
        return transposed ? cxxblas::Trans : cxxblas::NoTrans;
      };
      cxxblas::gemm(cxxblas::RowMajor, flag(left.transposed), flag(right.transposed),
                    size(a.matrix.rows), size(a.matrix.columns), size(left.columns()), T{1},
                    left.matrix.data, size(left.matrix.stride), right.matrix.data,
                    size(right.matrix.stride), beta, a.matrix.data, size(a.matrix.stride));
    }
  }

  template <class A>
  static A with_destination_kept(const A& a) {
    return ops::with_destination_kept(a, []<class T>(T* from, std::size_t size) {
      return std::copy_backward(from, from + size, spare_values<T>(size) + size);
    });
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
