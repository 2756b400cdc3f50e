// The engine of Cpu batches: xtensor, except where benchmarks/crossover shows a kernel to be
// faster.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/engines/cpu.hpp"
#include "tautnn/engines/threads.hpp"
#include "tautnn/engines/xtensor/engine.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A product goes to BLAS when its weights have at least this many elements. OpenBLAS picks its
/// instructions at run time, so it wins much earlier against kernels built for any processor. On
/// one thread it also needs more than `rows_before_blas` rows, to repay its copy of the weights.
#if TAUTNN_HAS_SIMD && (defined(__AVX2__) || defined(__aarch64__))
inline constexpr std::size_t blas_from = std::size_t{512} * 512, rows_before_blas = 32;
#else
inline constexpr std::size_t blas_from = std::size_t{32} * 16, rows_before_blas = 0;
#endif

/// Threads share a product of at least this many weights, if each gets this many multiply-adds.
inline constexpr std::size_t threads_from = std::size_t{128} * 128,
                             work_per_thread = std::size_t{4} << 20;

/// An xtensor expression costs a call, which a kernel does not: a nanosecond or two, and some 15
/// for the many operands of an optimizer's several assignments. That is over 5% of a formula whose
/// size is fixed and below this, such as one on a narrow layer's statistics.
template <std::size_t Assignments>
inline constexpr std::size_t xtensor_from = Assignments == 1 ? 64 : 4096;

template <class A, class... Rest>
inline constexpr bool xtensor_maps =
    kernels::width_of<decltype(ops::times(typename A::Target::Rows{},
                                          typename A::Target::Columns{}))> >=
    xtensor_from<1 + sizeof...(Rest)>;

/// The kernel locates the rows of a group together, which pays where they are narrow.
template <class A>
inline constexpr bool xtensor_gathers =
    decltype(ops::product_in(std::declval<typename A::Source>()))::group == 1 &&
    !kernels::Transposition<A>;

/// Where nothing is inlined, xtensor's layers of functions are real calls, and so the kernels keep
/// everything.
template <bool Chosen>
using XtensorIf = std::conditional_t<Chosen && TAUTNN_INLINES, XtensorEngine, kernels::Engine<>>;

/// Reductions are inherited.
struct TunedEngine : XtensorIf<true> {
  template <class First, class... Rest>
  static TAUTNN_INLINE void map(const First& first, const Rest&... rest) {
    XtensorIf<xtensor_maps<First, Rest...>>::map(first, rest...);
  }

  template <class A>
  static TAUTNN_INLINE void gather(const A& a) {
    XtensorIf<xtensor_gathers<A>>::gather(a);
  }

  /// xtensor would call the function for one element at a time.
  template <class T, class Function>
  static void generate(T* to, std::size_t size, Function function) {
    kernels::Engine<>::generate(to, size, function);
  }

  template <class A>
  static TAUTNN_INLINE void multiply(const A& a) {
    if constexpr (kernels::MayHaveFewRows<A>) {
      const bool spares_blas = weights_in<A>() >= blas_from && a.matrix.rows <= rows_before_blas &&
                               get_num_threads() == 1;
      if (a.matrix.rows <= kernels::few_rows || spares_blas) return kernels::multiply_few_rows(a);
    }
    multiply_any_length<HeapSums>(a, [](const A& part) TAUTNN_LAMBDA { multiply_by_size(part); });
  }

  template <ops::OverWindows A>
  static void multiply(const A& a) {
    using Left = ops::LeftFactor<A>;
    constexpr std::size_t weights = Left::Geometry::taps * Left::depth * A::Target::Columns::value;
    if constexpr (weights / Left::groups >= blas_from) {
      XtensorEngine::multiply_by_unfolding<TunedEngine>(a);
    } else if constexpr (Left::transposed) {
      correlate_any_length<HeapSums>(a, [](const A& part, std::size_t begin, std::size_t end) {
        on_threads<weights>(end - begin, [&](kernels::Share share) {
          kernels::Correlator<TAUTNN_HAS_SIMD, A>::run(part, begin, end, share);
        });
      });
    } else {
      on_threads<weights>(a.matrix.rows, [&](kernels::Share share) {
        kernels::convolve<TAUTNN_HAS_SIMD>(a, share);
      });
    }
  }

  template <class... Matrices>
  static void scatter(const Matrices&... matrices) {
    scatter_on_host<kernels::Engine<>, HeapSums>(matrices...);
  }

 private:
  /// Calls `part(share)` for each thread that a product deserves if it uses each weight so often.
  template <std::size_t Weights, class Part>
  static TAUTNN_INLINE void on_threads([[maybe_unused]] std::size_t uses, const Part& part) {
    if constexpr (Weights >= threads_from) {
      const std::size_t deserved = uses * Weights / work_per_thread;
      if (const std::size_t threads = deserved < 2 ? 1 : std::min(get_num_threads(), deserved);
          threads > 1) {
        return Workers::share(threads, [&](std::size_t i) { part(kernels::Share{i, threads}); });
      }
    }
    part(kernels::Share{});
  }

  template <class A>
  static TAUTNN_INLINE void multiply_by_size(const A& a) {
    constexpr std::size_t weights = weights_in<A>();
    if constexpr (weights >= blas_from) {
      XtensorEngine::multiply_by_blas<TunedEngine>(a);
    } else if constexpr (weights >= threads_from) {
      const std::size_t work =
          a.matrix.rows * a.matrix.columns * ops::product_in(a.formula).left.columns();
      on_threads<weights>(work / weights, [&](kernels::Share share) {
        kernels::multiply_apart<TAUTNN_HAS_SIMD>(a, share);
      });
    } else {
      kernels::multiply<TAUTNN_HAS_SIMD>(a);
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// A back end whose batches and optimizers use xtensor expressions and BLAS alone. The kernels are
/// tested against it.
struct PureXtensor : detail::HostMemory {
  using Engine = detail::XtensorEngine;
};

}  // namespace tautnn::inline TAUTNN_TARGET

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Backend>
struct BatchEngineOf : std::type_identity<typename Backend::Engine> {};

template <>
struct BatchEngineOf<Cpu> : std::type_identity<TunedEngine> {};

/// The engine of the calls that take xtensors.
template <class Backend>
using BatchEngine = typename BatchEngineOf<Backend>::type;

}  // namespace tautnn::detail::inline TAUTNN_TARGET
