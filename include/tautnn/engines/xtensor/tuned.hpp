// The engine of Cpu batches: xtensor, except where benchmarks/crossover shows a kernel to be
// faster.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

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

/// xtensor takes element-wise work on rows of at least this many elements, unless it broadcasts.
inline constexpr std::size_t xtensor_from = 64;

/// Broadcasts and reductions are inherited: the kernels win at every size.
struct TunedEngine : kernels::Engine<> {
  template <class First, class... Rest>
  static TAUTNN_INLINE void map(const First& first, const Rest&... rest) {
    using Target = typename First::Target;
    if constexpr (sizeof...(rest) == 0 && First::flat && !ops::Fixed<typename Target::Rows> &&
                  Target::Columns::value >= xtensor_from) {
      XtensorEngine::map(first);
    } else {
      kernels::Engine<>::map(first, rest...);
    }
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
    // Of a product's three sizes, one follows the batch and two are those of the weights.
    using Rows = typename A::Target::Rows;
    using Depth = decltype(ops::product_in(a.formula).left.columns());
    using Other = std::conditional_t<ops::Fixed<Depth>, Depth, Rows>;
    constexpr std::size_t weights = Other::value * A::Target::Columns::value;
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

/// A back end whose batches and optimizers use xtensor and BLAS alone. It is the reference that the
/// kernels are tested against.
struct PureXtensor : detail::HostMemory {
  using Engine = detail::XtensorEngine;
};

}  // namespace tautnn::inline TAUTNN_TARGET

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Backend>
using BatchEngine =
    std::conditional_t<std::is_same_v<Backend, Cpu>, TunedEngine, typename Backend::Engine>;

}  // namespace tautnn::detail::inline TAUTNN_TARGET
