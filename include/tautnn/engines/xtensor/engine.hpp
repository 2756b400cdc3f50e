// Every primitive as a lazy xtensor expression over adapted memory, and products in xtensor-blas.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/formulas/long_batches.hpp"
#include "tautnn/formulas/primitives.hpp"
#include "tautnn/support/xtensor.hpp"

// The configuration must come first, or xtensor-blas 0.23 silently does without BLAS.
#include <xtensor-blas/xblas_config.hpp>
// Then the rest.
#include <xtensor-blas/xblas.hpp>

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class M>
using Stored = std::remove_pointer_t<decltype(M::data)>;

template <class M>
auto adapt_contiguous(const M& m) {
  return tensor_view(m.data, std::array<std::size_t, 2>{m.rows, m.columns});
}

template <class M>
auto adapt_strided(const M& m) {
  using Storage = typename TensorView<Stored<M>>::storage_type;
  using Adaptor = xt::xtensor_adaptor<Storage, 2, xt::layout_type::dynamic>;
  const std::size_t rows = m.rows, columns = m.columns, stride = m.stride;
  // xtensor broadcasts along an axis by a stride of zero.
  const typename Adaptor::strides_type strides{rows == 1 ? 0 : static_cast<std::ptrdiff_t>(stride),
                                               columns == 1 ? 0 : 1};
  // It wants the storage's size to be the element count, though it then steps by the strides.
  return Adaptor{Storage(+m.data, rows * columns), {rows, columns}, strides};
}

/// A matrix as an xtensor operand. In a flat formula each is one long row, or a single number.
template <bool Flat, class M>
auto adapt_operand(const M& m) {
  if constexpr (Flat && ops::is_single<M>) {
    return xt::xscalar<typename M::Element>{*m.data};
  } else if constexpr (Flat) {
    return tensor_view(m.data, std::array<std::size_t, 1>{ops::times(m.rows, m.columns)});
  } else if constexpr (M::contiguous) {
    return adapt_contiguous(m);
  } else {
    return adapt_strided(m);
  }
}

/// The elements that xtensor hands to a function, as ops::evaluate reads them.
template <class V, std::size_t Count>
struct Arguments {
  using Vector = V;
  V product;
  std::array<V, Count> elements;

  template <class M, std::size_t I>
  TAUTNN_INLINE constexpr V operator()(const M&, Index<I>) const {
    return elements[I];
  }
};

/// An assignment as xtensor's function of the destination's element and those of its matrices.
template <class A>
struct XtensorFunction {
  A a;

  template <class V, class... Vs>
  TAUTNN_INLINE V operator()(V held, Vs... elements) const {
    const V result = ops::evaluate(a.formula, Arguments<V, sizeof...(Vs)>{held, {elements...}});
    return a.adding() ? held + result : result;
  }

#if TAUTNN_HAS_SIMD
  template <class V, class... Vs>
  TAUTNN_INLINE V simd_apply(V held, Vs... elements) const {
    return (*this)(held, elements...);
  }
#endif
};

template <bool Flat, class A, class Held, std::size_t... I>
auto lazy_function(const A& a, Held&& held, std::index_sequence<I...>) {
  using Function = typename xt::detail::xfunction_type<
      XtensorFunction<A>, Held, decltype(adapt_operand<Flat>(ops::leaf<I>(a.formula)))...>::type;
  return Function{XtensorFunction<A>{a}, std::forward<Held>(held),
                  adapt_operand<Flat>(ops::leaf<I>(a.formula))...};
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

struct XtensorEngine {
  template <class... As>
  static void map(const As&... assignments) {
    (assign(assignments), ...);
  }

  template <class A>
  static void multiply(const A& a) {
    multiply_any_length<HeapSums>(a, [](const A& part) { multiply_by_blas<XtensorEngine>(part); });
  }

  /// Stores the bare product, and has `Maps` apply the rest of the formula.
  template <class Maps, class A>
  static void multiply_by_blas(const A& a) {
    const A rest = with_destination_kept(a);
    gemm(a);
    if constexpr (!ops::is_bare_product<typename A::Source>) Maps::map(rest);
  }

  template <class A>
  static void gather(const A& a) {
    const A rest = with_destination_kept(a);
    const auto source = ops::product_in(a.formula);
    const std::size_t columns = a.matrix.columns;
    const auto elements = xt::make_lambda_xfunction(
        [&](std::size_t i) { return ops::gathered(source, i / columns, i % columns); },
        xt::arange(a.matrix.rows * columns));
    for (std::size_t i = 0; i < elements.size(); ++i)
      store(a, a.matrix.offset(i / columns, i % columns), elements(i));
    if constexpr (!ops::is_bare_product<typename A::Source>) assign(rest);
  }

  template <class... Matrices>
  static void scatter(const Matrices&... matrices) {
    scatter_on_host<XtensorEngine, HeapSums>(matrices...);
  }

  template <class A>
  static void sum_columns(const A& a) {
    reduce<0>(ops::Sum{}, a, a.matrix.columns);
  }

  template <class Join, class A>
  static void reduce_rows(Join join, const A& a) {
    reduce<1>(join, a, a.matrix.rows);
  }

  template <class A>
  static void total(const A& a) {
    store(a, 0, xt::sum<double>(terms(a), std::array<std::size_t, 2>{0, 1})());
  }

  template <class T, class Function>
  static void generate(T* to, std::size_t size, Function function) {
    auto target = tensor_view(to, std::array{size});
    xt::noalias(target) = xt::make_lambda_xfunction(
        [function](std::size_t i) { return static_cast<T>(function(i)); }, xt::arange(size));
  }

 private:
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

  /// Reductions come in double.
  template <class A>
  static void store(const A& a, std::size_t offset, double value) {
    auto& element = a.matrix.data[offset];
    element = static_cast<typename A::Element>(a.adding() ? element + value : value);
  }

  template <class A>
  static void assign(const A& a) {
    constexpr bool flat = A::flat && !ops::is_single<typename A::Target>;
    auto target = adapt_operand<flat>(a.matrix);
    // The destination is an argument even when it is not read: it gives the function its shape.
    const auto function =
        lazy_function<flat>(a, target, std::make_index_sequence<A::Source::matrices>{});
    if constexpr (flat) {
      // What noalias() would choose at run time, without compiling the broadcasting loops too.
      using Traits = xt::xassign_traits<decltype(target), std::remove_const_t<decltype(function)>>;
      xt::linear_assigner<Traits::simd_assign()>::run(target, function);
    } else {
      xt::noalias(target) = function;
    }
  }

  template <class A>
  static auto terms(const A& a) {
    return lazy_function<false>(ops::assignment(a.matrix, std::false_type{}, a.formula),
                                xt::xscalar<typename A::Element>{0},
                                std::make_index_sequence<A::Source::matrices>{});
  }

  template <std::size_t Axis, class Join, class A>
  static void reduce(Join join, const A& a, std::size_t size) {
    using T = typename A::Element;
    constexpr double start = Join::template start<T>;
    const auto reduced =
        xt::reduce(xt::make_xreducer_functor([join](double x, double y) { return join(y, x); },
                                             xt::const_value<double>(start)),
                   terms(a), std::array{Axis});
    for (std::size_t i = 0; i < size; ++i) {
      store(a, Axis == 0 ? a.matrix.offset(0, i) : a.matrix.offset(i, 0), reduced(i));
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
