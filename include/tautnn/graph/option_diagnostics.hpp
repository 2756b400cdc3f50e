// The compile errors about a layer's options.
#pragma once

#include "tautnn/graph/fault.hpp"

namespace tautnn::fault {

/// What a layer's template arguments and calls must keep to.
enum class Rule : unsigned char {
  kept,
  convolution_options,
  transposed_options,
  causal_options,
  pooling_options,
  upsample_options,
  norm_options,
  recurrent_options,
  recurrent_state,
  window_sizes,
  groups,
  pooling_padding,
  output_padding,
  norm_constants,
};

template <class Layer, Rule Broken>
struct WrongOptions {
  template <class Where>
  static void report() {
    constexpr bool fine = allowed<Where, Layer>;
    static_assert(fine || Broken != Rule::convolution_options,
                  "tautnn: a convolution takes Stride, Dilation, Groups, NoBias, an initialisation "
                  "and one padding, once each; UnevenPadding has two numbers for each axis");
    static_assert(fine || Broken != Rule::transposed_options,
                  "tautnn: a transposed convolution takes OutputPadding and the options of a "
                  "convolution, once each; SamePadding leaves no room for OutputPadding");
    static_assert(fine || Broken != Rule::causal_options,
                  "tautnn: CausalConv1d takes Dilation, Groups, NoBias and an initialisation, once "
                  "each");
    static_assert(fine || Broken != Rule::pooling_options,
                  "tautnn: pooling takes Stride, CeilMode, one padding, and Dilation for a maximum "
                  "or ExcludePadding for a mean, once each");
    static_assert(fine || Broken != Rule::upsample_options,
                  "tautnn: Upsample takes a ScaleFactor or an OutputSize of one or two numbers "
                  "above 0, then LinearMode, and with that AlignCorners");
    static_assert(fine || Broken != Rule::norm_options,
                  "tautnn: a norm takes one option: NoAffine, or NoBias for LayerNorm, or Affine "
                  "for InstanceNorm");
    static_assert(fine || Broken != Rule::recurrent_options,
                  "tautnn: a recurrent layer takes at least one level, then NoBias, "
                  "Bidirectional and a GRU's ResetBefore, once each");
    static_assert(fine || Broken != Rule::recurrent_state,
                  "tautnn: a GRU takes its state as gru(x, h), and an LSTM as lstm(x, h, c)");
    static_assert(fine || Broken != Rule::window_sizes,
                  "tautnn: a kernel size, stride or dilation is zero");
    static_assert(fine || Broken != Rule::groups,
                  "tautnn: the number of groups must divide the numbers of channels");
    static_assert(fine || Broken != Rule::pooling_padding,
                  "tautnn: pooling's Padding can be at most half its kernel size, and each side of "
                  "UnevenPadding must be less than it");
    static_assert(fine || Broken != Rule::output_padding,
                  "tautnn: OutputPadding must be less than the stride or the dilation");
    static_assert(fine || Broken != Rule::norm_constants,
                  "tautnn: a norm needs eps above 0, and momentum between 0 and 1");
  }
};

}  // namespace tautnn::fault
