// Draws the sizes and options of one layer, to fit a given input.
#pragma once

#include <cstddef>
#include <cstdint>

#include "generated/dice.hpp"
#include "generated/graph.hpp"

namespace generated {

/// Which output channels of a convolution see which input channels.
enum class Mixing : std::uint8_t { full, grouped, depthwise };

/// A kind of layer, before it has sizes.
struct Card {
  Op op;
  Mixing mixing = Mixing::full;
};

constexpr std::size_t reach_of(const Window& window) {
  return (window.size - 1) * window.dilation + 1;
}

/// PyTorch's formula for the length of the output, or zero if the window does not fit.
constexpr std::size_t count_windows(const Window& window, std::size_t length) {
  const std::size_t padded = length + 2 * window.padding;
  return padded < reach_of(window) ? 0 : (padded - reach_of(window)) / window.stride + 1;
}

/// Draws until a window suits. It strides wherever it can: a convolution has padding to spare.
constexpr Window draw_window(Dice& dice, Op op, std::size_t length, bool keeps_length) {
  constexpr std::size_t shortest = 3;
  const bool strides = !keeps_length && (op == Op::convolution || length >= 2 * shortest);
  for (;;) {
    const Window window{.size = dice.between(2, 3),
                        .stride = strides ? dice.between(2, 3) : 1,
                        .padding = dice.between(0, 2),
                        .dilation = op == Op::average_pool ? 1 : dice.between(1, 3)};
    // A pooling window must hold more than padding.
    const bool pools =
        2 * window.padding <= window.size && (window.dilation == 1 || reach_of(window) <= length);
    const std::size_t count = count_windows(window, length);
    if ((keeps_length ? count == length : count >= shortest) && (op == Op::convolution || pools))
      return window;
  }
}

constexpr void draw_windows(Dice& dice, LayerSpec& layer, bool keeps_shape) {
  layer.across = draw_window(dice, layer.op, layer.in.width, keeps_shape);
  layer.out.width = count_windows(layer.across, layer.in.width);
  if (layer.in.family != Family::image) return;
  layer.down = draw_window(dice, layer.op, layer.in.height, keeps_shape);
  layer.out.height = count_windows(layer.down, layer.in.height);
}

/// A dense layer's width leaves a remainder after whole registers. The other families have many
/// positions or steps, and so fewer features.
constexpr std::size_t draw_features(Dice& dice, Family family) {
  if (family != Family::dense) return dice.between(3, 10);
  return dice.one_of<std::size_t>({3, 5, 9, 17, 19, 21});
}

constexpr void draw_channels(Dice& dice, LayerSpec& layer, Mixing mixing, bool keeps_shape) {
  const std::size_t channels = layer.in.features();
  if (mixing == Mixing::depthwise) {
    layer.groups = channels;
  } else if (mixing == Mixing::grouped) {
    for (layer.groups = 2; channels % layer.groups != 0;) ++layer.groups;
    if (!keeps_shape) layer.out.features() = layer.groups * dice.between(2, 3);
  } else if (!keeps_shape) {
    layer.out.features() = draw_features(dice, layer.in.family);
  }
  layer.bias = !dice.one_in(4);
}

constexpr LayerSpec draw_layer(Dice& dice, Card card, Extents in, bool keeps_shape = false) {
  LayerSpec layer{.op = card.op, .in = in, .out = in};
  switch (card.op) {
    case Op::linear:
      if (!keeps_shape) layer.out.width = draw_features(dice, in.family);
      layer.bias = !dice.one_in(4);
      break;
    case Op::gru:
    case Op::lstm:
      if (!keeps_shape) layer.out.width = draw_features(dice, in.family);
      layer.levels = dice.one_in(4) ? 2 : 1;
      break;
    case Op::causal_convolution:
      layer.across = {.size = dice.between(2, 4),
                      .dilation = dice.between(card.mixing == Mixing::full ? 2 : 1, 3)};
      draw_channels(dice, layer, card.mixing, keeps_shape);
      break;
    case Op::convolution:
      draw_windows(dice, layer, keeps_shape);
      draw_channels(dice, layer, card.mixing, keeps_shape);
      break;
    case Op::max_pool:
    case Op::average_pool:
      draw_windows(dice, layer, keeps_shape);
      break;
    case Op::flatten:
      layer.out = {.width = in.channels * in.height * in.width};
      break;
    case Op::global_pool:
    case Op::last_step:
      layer.out = {.width = in.features()};
      break;
    default:
      break;
  }
  return layer;
}

}  // namespace generated
