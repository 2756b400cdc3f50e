// The networks of Neural Amp Modeler. Members are declared in the order of a .nam file's weights.
#pragma once

#include <cstddef>
#include <tautnn/core.hpp>
#include <tuple>

namespace amp {

using namespace tautnn;

/// One residual block. It adds to `x` and gives its activations, which go to the head.
template <std::size_t Channels, std::size_t Size, std::size_t Gap, class Function>
struct Block {
  CausalConv1d<Channels, Channels, Size, Dilation<Gap>> conv;
  Linear<1, Channels, NoBias> input_mixin;
  Linear<Channels, Channels> layer1x1;

  constexpr auto forward(auto& x, auto input) const {
    auto z = Function{}(conv(x) + input_mixin(input));
    x += layer1x1(z);
    return z;
  }
};

/// Runs a tuple of blocks on `x`, and gives the sum of their activations, after `earlier` if any.
constexpr auto run_blocks(const auto& blocks, auto& x, auto input, auto... earlier) {
  return std::apply(
      [&](const auto& first, const auto&... rest) {
        auto skip = (earlier + ... + first.forward(x, input));
        ((skip += rest.forward(x, input)), ...);
        return skip;
      },
      blocks);
}

template <std::size_t Channels, std::size_t... Gaps>
using TanhBlocks = std::tuple<Block<Channels, 3, Gaps, Tanh>...>;

/// The first generation: a stack of `Wide` channels, and then one of `Narrow`.
template <std::size_t Wide, std::size_t Narrow, class WideBlocks, class NarrowBlocks>
struct A1 {
  using Input = TimeSeries<1>;
  Linear<1, Wide, NoBias> wide_input;
  WideBlocks wide;
  Linear<Wide, Narrow, NoBias> wide_head;
  Linear<Wide, Narrow, NoBias> narrow_input;
  NarrowBlocks narrow;
  Linear<Narrow, 1> head;
  Buffer<Shape<1>, InitConstant<0.02>> head_scale;

  constexpr auto forward(auto input) const {
    auto x = wide_input(input);
    auto skip = wide_head(run_blocks(wide, x, input));
    auto y = narrow_input(x);
    return head_scale * head(run_blocks(narrow, y, input, skip));
  }
};

template <std::size_t Channels>
using TenOctaves = TanhBlocks<Channels, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512>;

template <std::size_t Wide, std::size_t Narrow>
using SmallA1 = A1<Wide, Narrow, TanhBlocks<Wide, 1, 2, 4, 8, 16, 32, 64>,
                   TanhBlocks<Narrow, 128, 256, 512, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512>>;

/// The second generation: one stack, and a convolution as its head.
template <std::size_t Channels>
struct A2 {
  template <std::size_t Gap, std::size_t Size = 6>
  using B = Block<Channels, Size, Gap, LeakyReLU<0.01>>;

  using Input = TimeSeries<1>;
  Linear<1, Channels, NoBias> rechannel;
  std::tuple<B<1>, B<3>, B<7>, B<17>, B<41>, B<101>, B<239>,  //
             B<1>, B<3>, B<7>, B<17>, B<41>, B<101>, B<239>,  //
             B<1, 15>, B<13, 15>,                             //
             B<1>, B<3>, B<7>, B<17>, B<41>, B<101>, B<239>>
      blocks;
  CausalConv1d<Channels, 1, 16> head;
  Buffer<Shape<1>, InitConstant<0.01>> head_scale;

  constexpr auto forward(auto input) const {
    auto x = rechannel(input);
    return head_scale * head(run_blocks(blocks, x, input));
  }
};

using Standard = A1<16, 8, TenOctaves<16>, TenOctaves<8>>;
using Lite = SmallA1<12, 6>;
using Feather = SmallA1<8, 4>;
using Nano = SmallA1<4, 2>;
using A2Full = A2<8>;
using A2Lite = A2<3>;

/// An LSTM that starts from a stored state. A file orders its weights by level instead.
template <std::size_t Levels, std::size_t Hidden>
struct Recurrent {
  using Input = TimeSeries<1>;
  LSTM<1, Hidden, Levels> lstm;
  Buffer<Shape<Levels, Hidden>> initial_hidden, initial_cell;
  Linear<Hidden, 1> head;

  constexpr auto forward(auto input) const {
    return head(std::get<0>(lstm(input, initial_hidden, initial_cell)));
  }
};

}  // namespace amp
