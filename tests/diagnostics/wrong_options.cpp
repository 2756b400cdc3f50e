// Layers with wrong options or shapes, one for each macro, under the rules of wrong_programs.cpp.
#include <tautnn/core.hpp>

using namespace tautnn;

#if defined(TWO_PADDINGS)
// expect: At<0> | SamePadding | one padding
using Net = Sequential<Shape<2, 4>, Conv1d<2, 2, 3, Padding<1>, SamePadding>>;

#elif defined(TOO_FEW_SIDES)
// expect: At<0> | UnevenPadding<0, 1> | two numbers for each axis
using Net = Sequential<Shape<2, 2, 2>, Conv2d<2, 2, 1, UnevenPadding<0, 1>>>;

#elif defined(ZERO_STRIDE)
// expect: At<0> | Stride<0 | is zero
using Net = Sequential<Shape<2, 4>, MaxPool1d<2, Stride<0>>>;

#elif defined(WINDOW_IN_PADDING)
// expect: At<0> | UnevenPadding<0, 2> | must be less
using Net = Sequential<Shape<2, 4>, AvgPool1d<2, UnevenPadding<0, 2>>>;

#elif defined(GROUPS_DO_NOT_DIVIDE)
// expect: At<0> | Groups<3> | must divide
using Net = Sequential<Shape<2, 4>, ConvTranspose1d<2, 3, 3, Groups<3>>>;

#elif defined(OUTPUT_PADDING_TOO_LARGE)
// expect: At<0> | OutputPadding<2 | less than the stride
using Net = Sequential<Shape<2, 4>, ConvTranspose1d<2, 2, 3, Stride<2>, OutputPadding<2>>>;

#elif defined(NEAREST_WITH_CORNERS)
// expect: At<0> | AlignCorners | then LinearMode
using Net = Sequential<Shape<2, 4>, Upsample<OutputSize<8>, AlignCorners>>;

#elif defined(TWO_SIZES_FOR_A_SIGNAL)
// expect: At<0> | Expects<Shape<2, 4, 1>> | Receives<Shape<2, 4>>
using Net = Sequential<Shape<2, 4>, Upsample<OutputSize<8, 8>>>;

#elif defined(NORM_WITHOUT_SUCH_OPTION)
// expect: At<0> | RMSNorm<8 | one option
using Net = Sequential<RMSNorm<8, 1e-6, NoBias>>;

#elif defined(GROUP_NORM_CHANNELS)
// expect: At<0> | GroupNorm<2, 4 | Expects<Shape<4, 4>> | Receives<Shape<2, 4>>
using Net = Sequential<Shape<2, 4>, GroupNorm<2, 4>>;

#elif defined(RECURRENT_WITHOUT_SUCH_OPTION)
// expect: At<0> | GRU<4, 1, 1, NoAffine> | Bidirectional
using Net = Sequential<Shape<2, 4>, GRU<4, 1, 1, NoAffine>>;

#elif defined(STATE_WITHOUT_LEVELS)
// expect: At<gru> | Expects<Shape<1, 4>> | Receives<Shape<4>> | levels * directions
struct Net {
  using Input = Shape<2, 4>;
  GRU<4, 4> gru;
  constexpr auto forward(auto x) const { return std::get<1>(gru(x, select<1, 0>(x))); }
};

#elif defined(HALF_A_STATE)
// expect: At<lstm> | lstm(x, h, c)
struct Net {
  using Input = Shape<1, 8>;
  LSTM<8, 8> lstm;
  constexpr auto forward(auto x) const { return std::get<2>(lstm(x, x)); }
};

#else
using Net = Sequential<Linear<8, 1>>;
#endif

float first_output() {
#if defined(BIDIRECTIONAL_STREAM)
  // expect: GRULevel<1, 2, 0, Reverse> | needs a causal network
  const Model<Sequential<GRU<1, 2, 1, Bidirectional>>> both_ways;
  Stream{both_ways}.step({});
#endif
  return Model<Net>{}(std::array<float, 8>{})[0];
}
