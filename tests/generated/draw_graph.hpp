// Draws a graph from a seed.
//
// A graph is a chain of blocks, each around one layer. Layers and wirings are dealt from shuffled
// decks and not drawn one by one, so that even a few graphs hold all of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "generated/draw_layer.hpp"

namespace generated {

/// How a block uses its layer f, from the latest value h and an earlier value e, which may be h.
enum class Wiring : std::uint8_t {
  plain,     ///< f(h)
  residual,  ///< f(h) joined with e
  shared,    ///< f(h) joined with f(e), or with f(activation(h))
  beside     ///< cat of f(h) and e
};

class GraphDrawer {
 public:
  /// Seeds take turns in their family. In each family they alternate between odd and even turns.
  constexpr explicit GraphDrawer(std::uint64_t seed)
      : dice_(seed), odd_turn_((seed + seed / family_count) % 2 == 1) {
    graph_.seed = seed;
    const auto family = static_cast<Family>(seed % family_count);
    if (family == Family::dense)
      draw_dense();
    else if (family == Family::series)
      draw_series();
    else
      draw_positions(family);
    freeze_some();
  }

  constexpr Graph graph() const { return graph_; }

 private:
  using Deck = std::array<Card, 5>;

  constexpr void draw_dense() {
    start({.width = draw_features(dice_, Family::dense)});
    add_blocks({{{Op::linear},
                 {Op::linear},
                 {Op::layer_norm},
                 {Op::batch_norm},
                 {dice_.one_of({Op::softmax, Op::log_softmax})}}});
    add_layer({Op::linear});
  }

  constexpr void draw_positions(Family family) {
    start({.family = family,
           .channels = draw_features(dice_, family),
           .height = family == Family::image ? dice_.between(7, 12) : 1,
           .width = family == Family::image ? dice_.between(9, 15) : dice_.between(25, 45)});
    add_blocks({{{Op::convolution},
                 {Op::convolution, kind_of_groups()},
                 {Op::max_pool},
                 {Op::average_pool},
                 {Op::batch_norm}}});
    if (!dice_.one_in(3)) add_layer({dice_.one_of({Op::flatten, Op::global_pool})});
    add_layer({Op::linear});
  }

  constexpr void draw_series() {
    start({.family = Family::series, .width = draw_features(dice_, Family::series)});
    add_blocks({{{Op::gru},
                 {Op::lstm},
                 {Op::causal_convolution},
                 {Op::causal_convolution, kind_of_groups()},
                 {dice_.one_of({Op::layer_norm, Op::batch_norm})}}});
    if (dice_.one_in(2)) add_layer({Op::last_step});
    add_layer({Op::linear});
  }

  constexpr Mixing kind_of_groups() const {
    return odd_turn_ ? Mixing::depthwise : Mixing::grouped;
  }

  constexpr void add_blocks(const Deck& deck) {
    const Deck cards = dice_.shuffled(deck);
    const std::array wirings =
        dice_.shuffled(std::array{Wiring::plain, Wiring::plain, Wiring::residual, Wiring::beside});
    // Only a layer with parameters has anything to share.
    std::size_t shared = dice_.between(0, cards.size() - 1);
    while (!has_parameters(cards[shared].op)) shared = (shared + 1) % cards.size();
    const std::size_t dropped = dice_.between(0, cards.size() - 1);
    for (std::size_t i = 0, dealt = 0; i < cards.size(); ++i) {
      add_block(cards[i], i == shared ? Wiring::shared : wirings[dealt++]);
      if (i == dropped && !odd_turn_) add_layer({Op::dropout});
    }
  }

  constexpr void add_block(Card card, Wiring wiring) {
    const std::size_t before = latest(), other = earlier_like(before);
    const std::size_t owner =
        add_layer(card, wiring == Wiring::residual || wiring == Wiring::beside);
    const std::size_t branch = dice_.one_in(2) ? add_activation(owner) : owner;
    const Op join =
        wiring == Wiring::beside ? Op::cat : dice_.one_of({Op::add, Op::subtract, Op::multiply});
    if (wiring == Wiring::shared) {
      Node again = graph_.storage[owner];
      again.first = other == before ? add_activation(before) : other;
      add_join(join, branch, append(again));
    } else if (wiring != Wiring::plain) {
      add_join(join, branch, earlier_like(branch));
    }
    if (dice_.one_in(3)) add_activation(latest());
  }

  constexpr void add_join(Op op, std::size_t a, std::size_t b) {
    LayerSpec join{.op = op, .in = shape_of(a), .out = shape_of(a)};
    if (op == Op::cat) join.out.width += shape_of(b).width;
    if (dice_.one_in(2)) std::swap(a, b);
    append({.layer = join, .first = a, .second = b, .owner = graph_.size});
  }

  constexpr std::size_t add_activation(std::size_t value) {
    const Op op = dice_.one_of({Op::relu, Op::sigmoid, Op::tanh, Op::leaky_relu, Op::elu, Op::gelu,
                                Op::silu, Op::softplus});
    return add_on(value, draw_layer(dice_, {op}, shape_of(value)));
  }

  constexpr std::size_t add_layer(Card card, bool keeps_shape = false) {
    return add_on(latest(), draw_layer(dice_, card, shape_of(latest()), keeps_shape));
  }

  constexpr std::size_t add_on(std::size_t value, const LayerSpec& layer) {
    return append({.layer = layer, .first = value, .owner = graph_.size});
  }

  constexpr void start(Extents input) { append({.layer = {.out = input}}); }

  constexpr std::size_t append(const Node& node) {
    graph_.storage.at(graph_.size) = node;
    return graph_.size++;
  }

  /// A value of the same shape from before `value`, or `value` itself if there is none.
  constexpr std::size_t earlier_like(std::size_t value) {
    std::size_t chosen = value, candidates = 0;
    for (std::size_t i = 0; i < value; ++i) {
      if (shape_of(i) == shape_of(value) && dice_.one_in(++candidates)) chosen = i;
    }
    return chosen;
  }

  /// The last layer always learns, because a Trainer needs one that does.
  constexpr void freeze_some() {
    for (std::size_t i = 1; i < latest(); ++i) {
      Node& node = graph_.storage[i];
      if (!has_parameters(node.layer.op)) continue;
      node.frozen = node.owner != i
                        ? graph_.storage[node.owner].frozen
                        : dice_.one_in(4) || (odd_turn_ && node.layer.op == Op::batch_norm);
    }
  }

  constexpr std::size_t latest() const { return graph_.size - 1; }
  constexpr Extents shape_of(std::size_t value) const { return graph_.storage[value].layer.out; }

  Dice dice_;
  /// An odd turn has no Dropout and freezes its BatchNorm, so it trains just as it infers.
  bool odd_turn_;
  Graph graph_{};
};

/// How many graphs one build tests. Each costs about ten seconds of compiling.
inline constexpr std::uint64_t seed_count = family_count;

template <std::uint64_t Seed>
inline constexpr Graph graph_of = GraphDrawer{Seed}.graph();

}  // namespace generated
