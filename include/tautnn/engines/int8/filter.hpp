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
  if constexpr (S.is_depthwise() && Target == native_target)
    return Depthwise<S, order, native::ColumnDot<order>>{};
  else if constexpr (S.is_depthwise())
    return Depthwise<S, order, portable::ColumnDot<order>>{};
  else if constexpr (Target == native_target)
    return Dense<S, order, native::Dot<order, Quick, S.pixels()>>{};
  else
    return Dense<S, order, portable::Dot<order, Quick, S.pixels()>>{};
}

template <FilterShape S, Int8Target Target, bool Quick = false>
using KernelFor = decltype(pick_kernel<S.upright(), Target, Quick>());

/// Enough on this processor, for weights in any order.
template <FilterShape S>
inline constexpr std::size_t temporary_bytes =
    std::max({KernelFor<S, Int8Target::cortex_m4>::temporary_bytes,
              KernelFor<S, Int8Target::cortex_m55>::temporary_bytes,
              KernelFor<S, Int8Target::neon>::temporary_bytes,
              KernelFor<S, Int8Target::x86>::temporary_bytes});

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
