// The networks of tools/make_option_fixtures.py. Each runs many layers side by side, behind one
// whose gradients show what they all send back.
#pragma once

#include "tautnn/core.hpp"

namespace signals {

using namespace tautnn;

constexpr auto side_by_side(auto... branches) { return cat(flatten(branches)...); }

struct Windows1d {
  using Input = Shape<2, 7>;
  Conv1d<2, 4, 4, Dilation<3>, SamePadding> same;
  MaxPool1d<2, Stride<3>, Padding<1>, Dilation<2>, CeilMode> maximum;
  // The last window of one hangs over the padding, and that of the other would start in it.
  AvgPool1d<4, Stride<3>, Padding<1>, CeilMode> overhanging;
  AvgPool1d<2, Padding<1>, CeilMode, ExcludePadding> dropping;
  ConvTranspose1d<4, 2, 3, Stride<2>, Padding<1>, OutputPadding<1>> up;
  ConvTranspose1d<4, 4, 2, Dilation<3>, OutputPadding<2>, Groups<4>> wide;
  ConvTranspose1d<4, 1, 5, Stride<2>, SamePadding, NoBias> cropped;
  Upsample<ScaleFactor<1.7>> nearest;
  Upsample<ScaleFactor<2.5>, LinearMode> linear;
  Upsample<OutputSize<4>, LinearMode, AlignCorners> smaller;

  constexpr auto forward(auto x) const {
    const auto h = tanh(same(x));
    return side_by_side(maximum(h), overhanging(h), dropping(h), tanh(up(h)), wide(h), cropped(h),
                        nearest(h), linear(h), smaller(h));
  }
};

struct Windows2d {
  using Input = Shape<2, 8, 5>;
  Conv2d<2, 4, 3, Stride<2>, SamePadding> same;
  Conv2d<4, 2, 2, UnevenPadding<0, 1, 2, 0>> uneven;
  MaxPool2d<2, SamePadding> maximum;
  AvgPool2d<3, Stride<2>, UnevenPadding<1, 1, 0, 1>, ExcludePadding> inside;
  // Wider than its input, which CeilMode allows.
  AvgPool2d<Kernel{3, 4}, Stride<2>, Padding<1, 0>, CeilMode> overhanging;
  ConvTranspose2d<4, 6, Kernel{2, 3}, Stride<2, 1>, Padding<0, 2>, OutputPadding<1, 0>, Groups<2>,
                  Dilation<1, 2>>
      up;
  Upsample<ScaleFactor<2>> nearest;
  Upsample<OutputSize<3, 7>, LinearMode> linear;
  Upsample<ScaleFactor<1.5, 2>, LinearMode, AlignCorners> aligned_corners;

  constexpr auto forward(auto x) const {
    const auto h = same(x);
    const auto narrower = uneven(h);
    return side_by_side(maximum(h), inside(h), overhanging(h), up(h), nearest(narrower),
                        linear(narrower), aligned_corners(narrower));
  }
};

struct Norms {
  using Input = Shape<6, 5>;
  Linear<5, 5> first;
  BatchNorm1d<6, 1e-5, 0.1, NoAffine> batch;
  LayerNorm<5, 1e-5, NoAffine> bare;
  LayerNorm<5, 0.1, NoBias> unbiased;
  RMSNorm<5> rms;
  RMSNorm<5, 0.1, NoAffine> bare_rms;
  GroupNorm<2, 6> group;
  InstanceNorm1d<6> instance;
  Conv2d<2, 2, 1> mix;
  InstanceNorm2d<2, 0.1, Affine> image;

  constexpr auto forward(auto x) const {
    const auto h = first(x);
    return side_by_side(batch(h), bare(h), unbiased(h), rms(h), bare_rms(h), group(h), instance(h),
                        image(mix(reshape<2, 3, 5>(h))));
  }
};

/// All cells are of one size, so that they share most of their code.
struct FixedLength {
  using Input = Shape<5, 6>;
  GRU<6, 3, 2, NoBias, Bidirectional> encoder;
  LSTM<6, 3, 1, Bidirectional> decoder;
  LSTM<6, 3, 1, NoBias> plain;

  constexpr auto forward(auto x) const {
    const auto [encoded, state] = encoder.with_state(x);
    const auto [decoded, h, c] = decoder(encoded, narrow<1, 0, 2>(state), narrow<1, 2, 2>(state));
    return side_by_side(plain(decoded), h, c);
  }
};

/// Starts from a learned state.
struct Primed {
  using Input = TimeSeries<2>;
  Parameter<Shape<1, 3>> h0, c0;
  LSTM<2, 3> lstm;

  constexpr auto forward(auto x) const { return std::get<0>(lstm(x, h0, c0)); }
};

struct BothWays {
  using Input = TimeSeries<2>;
  Primed primed;
  GRU<3, 3, 1, Bidirectional> gru;

  constexpr auto forward(auto x) const {
    const auto [first, h, c] = primed.lstm(x, primed.h0, primed.c0);
    const auto [y, last] = gru(first, cat<1>(h, c));
    return side_by_side(GlobalAvgPool{}(y), last);
  }
};

struct ResetsBefore {
  using Input = Shape<4, 2>;
  Parameter<Shape<1, 3>> h0;
  GRU<2, 3, 1, ResetBefore> gru;

  constexpr auto forward(auto x) const { return std::get<0>(gru(x, h0)); }
};

}  // namespace signals
