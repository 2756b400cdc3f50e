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
/// instructions at run time, so it wins much earlier against kernels built for any processor.
#if TAUTNN_HAS_SIMD && (defined(__AVX2__) || defined(__aarch64__))
inline constexpr std::size_t blas_from = std::size_t{512} * 512;
#else
inline constexpr std::size_t blas_from = std::size_t{32} * 16;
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
    decltype(ops::product_in(std::declval<typename A::Source>()))::group == 1;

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
    multiply_any_length<HeapSums>(a, [](const A& part) TAUTNN_LAMBDA { multiply_by_size(part); });
  }

  template <class... Matrices>
  static void scatter(const Matrices&... matrices) {
    scatter_on_host<kernels::Engine<>, HeapSums>(matrices...);
  }

 private:
  template <class A>
  static TAUTNN_INLINE void multiply_by_size(const A& a) {
    constexpr std::size_t weights = weights_in<A>();
    if constexpr (weights >= blas_from) {
      XtensorEngine::multiply_by_blas<TunedEngine>(a);
    } else if constexpr (weights >= threads_from) {
      const std::size_t work =
          a.matrix.rows * a.matrix.columns * ops::product_in(a.formula).left.columns();
      const std::size_t threads =
          work < 2 * work_per_thread ? 1 : std::min(get_num_threads(), work / work_per_thread);
      const auto part = [&](std::size_t i) {
        kernels::multiply_apart<TAUTNN_HAS_SIMD>(a, kernels::Share{i, threads});
      };
      if (threads == 1)
        part(0);
      else
        Workers::share(threads, part);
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
