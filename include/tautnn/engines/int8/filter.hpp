// Runs a Linear or a convolution on int8 values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/engines/int8/dense.hpp"
#include "tautnn/engines/int8/depthwise.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

template <FilterShape S, Int8Target Target, bool Quick>
constexpr auto pick_kernel() {
  constexpr WeightOrder order{Target, S};
  constexpr bool is_native = Target == native_target;
  constexpr Kernels kernels = is_native ? this_processor.kernels : Kernels::portable;
  if constexpr (S.is_depthwise()) {
    using Dot = std::conditional_t<is_native, native::ColumnDot<order>, portable::ColumnDot<order>>;
    static_assert(Dot::most_sums == column_sums(kernels) && Dot::input_bytes == 1,
                  "update tilings.hpp");
    return Depthwise<S, order, Dot>{};
  } else {
    using Dot = std::conditional_t<is_native, native::Dot<order, Quick, S.pixels()>,
                                   portable::Dot<order, Quick, S.pixels()>>;
    static_assert(tiling_of<Dot> == dense_tiling(kernels, order, S.pixels()), "update tilings.hpp");
    return Dense<S, order, Dot>{};
  }
}

template <FilterShape S, Int8Target Target, bool Quick>
using KernelFor = decltype(pick_kernel<S.upright(), Target, Quick>());

/// Enough for weights in any order.
constexpr std::size_t temporary_bytes_on(Processor processor, const FilterShape& given) {
  const FilterShape shape = given.upright();
  std::size_t most = 0;
  for (const Int8Target target :
       {Int8Target::cortex_m4, Int8Target::cortex_m55, Int8Target::neon, Int8Target::x86}) {
    const Kernels kernels = target == processor.order ? processor.kernels : Kernels::portable;
    if (shape.is_depthwise()) {
      most = std::max(most,
                      depthwise_band(shape, column_sums(kernels), processor).bytes(1, processor));
    } else {
      const WeightOrder order{target, shape};
      const DenseLayout dense{shape, order, dense_tiling(kernels, order, shape.pixels()),
                              processor};
      most = std::max(most, dense.band_bytes + dense.panel_bytes);
    }
  }
  return most;
}

template <FilterShape S>
inline constexpr std::size_t temporary_bytes = temporary_bytes_on(this_processor, S);

/// `words` are from `pack_filter`, with the same target and form. `y` lies apart from `x`, or
/// starts at least `lead_bytes` before it. `temporary` is aligned like a word.
template <FilterShape S, Int8Target Target, Form How>
TAUTNN_ONE_COPY void filter(const Byte* x, const Word* words, Byte* y, void* temporary) {
  constexpr std::size_t last_word = packed_words(Target, S) - 1;
  const auto* const blocks = reinterpret_cast<const Byte*>(words);
  KernelFor<S, Target, How == Form::quick>::template run<How>(x, blocks, y,
                                                              static_cast<Byte*>(temporary));
  const Byte* const settings = blocks + 4 * last_word;
  clamp_all(y, S.pixels() * S.outputs, {settings[low_setting], settings[high_setting]});
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
