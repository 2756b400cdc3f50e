// The fixed-size kernels as an engine for ops::Primitives.
#pragma once

#include <cstddef>

#include "tautnn/engines/kernels/convolve.hpp"
#include "tautnn/engines/kernels/correlate.hpp"
#include "tautnn/engines/kernels/few_rows.hpp"
#include "tautnn/engines/kernels/gather.hpp"
#include "tautnn/engines/kernels/map.hpp"
#include "tautnn/engines/kernels/product.hpp"
#include "tautnn/engines/kernels/reduce.hpp"
#include "tautnn/formulas/long_batches.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Without `Simd` this is the portable form, which also runs during compilation.
template <bool Simd = TAUTNN_HAS_SIMD>
struct Engine {
  template <class... A>
  static TAUTNN_INLINE constexpr void map(const A&... a) {
    kernels::map<Simd>(a...);
  }

  template <class A>
  static TAUTNN_INLINE constexpr void multiply(const A& a) {
    if constexpr (Simd && MayHaveFewRows<A>) {
      if (a.matrix.rows <= few_rows) return multiply_few_rows(a);
    }
    detail::multiply_any_length<detail::StackSums>(
        a, [](const A& part) TAUTNN_LAMBDA { kernels::multiply<Simd>(part); });
  }

  template <ops::OverWindows A>
  static TAUTNN_INLINE constexpr void multiply(const A& a) {
    if constexpr (ops::LeftFactor<A>::transposed) {
      detail::correlate_any_length<detail::StackSums>(a, [](const A& part, auto... range) {
        Correlator<Simd, A>::run(part, range..., Share{});
      });
    } else {
      convolve<Simd>(a, Everything{});
    }
  }

  template <class A>
  static TAUTNN_INLINE constexpr void gather(const A& a) {
    kernels::gather<Simd>(a);
  }

  template <class... Matrices>
  static constexpr void scatter(const Matrices&... matrices) {
    detail::scatter_on_host<Engine, detail::StackSums>(matrices...);
  }

  template <class A>
  static TAUTNN_INLINE constexpr void sum_columns(const A& a) {
    kernels::sum_columns<Simd>(a);
  }

  template <class Join, class A>
  static TAUTNN_INLINE constexpr void reduce_rows(Join join, const A& a) {
    kernels::reduce_rows<Simd>(join, a);
  }

  template <class A>
  static TAUTNN_INLINE constexpr void total(const A& a) {
    kernels::total<Simd>(a);
  }

  template <class T, class Function>
  static constexpr void generate(T* to, std::size_t size, Function function) {
    // Blocks of a fixed length let compilers vectorize integer work that formulas cannot express.
    constexpr std::size_t block = Simd ? 16 : 1;
    std::size_t i = 0;
    for (; i + block <= size; i += block) {
      for (std::size_t k = 0; k < block; ++k) to[i + k] = static_cast<T>(function(i + k));
    }
    for (; i < size; ++i) to[i] = static_cast<T>(function(i));
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
