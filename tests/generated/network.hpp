// Turns a graph into a network, written as a user would write one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "generated/draw_graph.hpp"
#include "tautnn/core.hpp"

namespace generated {

using namespace tautnn;

template <Extents Of>
constexpr auto shape_for() {
  if constexpr (Of.family == Family::dense) return Shape<Of.width>{};
  if constexpr (Of.family == Family::signal) return Shape<Of.channels, Of.width>{};
  if constexpr (Of.family == Family::image) return Shape<Of.channels, Of.height, Of.width>{};
  if constexpr (Of.family == Family::series) return TimeSeries<Of.width>{};
}

/// Stands among the layers for the input, a join, or a node that shares another's layer.
struct NoLayer {};

template <LayerSpec Spec, class... Options>
constexpr auto sliding_layer_for() {
  constexpr std::size_t in = Spec.in.channels, out = Spec.out.channels, size = Spec.across.size;
  constexpr Kernel kernel{Spec.down.size, size};
  constexpr bool image = Spec.in.family == Family::image;
  using S = Stride<image ? Spec.down.stride : Spec.across.stride, Spec.across.stride>;
  using P = Padding<image ? Spec.down.padding : Spec.across.padding, Spec.across.padding>;
  using D = Dilation<image ? Spec.down.dilation : Spec.across.dilation, Spec.across.dilation>;
  using G = Groups<Spec.groups>;
  if constexpr (Spec.op == Op::convolution) {
    return std::conditional_t<image, Conv2d<in, out, kernel, S, P, D, G, Options...>,
                              Conv1d<in, out, size, S, P, D, G, Options...>>{};
  } else if constexpr (Spec.op == Op::max_pool) {
    return std::conditional_t<image, MaxPool2d<kernel, S, P, D>, MaxPool1d<size, S, P, D>>{};
  } else {
    return std::conditional_t<image, AvgPool2d<kernel, S, P>, AvgPool1d<size, S, P>>{};
  }
}

template <LayerSpec Spec, class... Options>
constexpr auto layer_for() {
  constexpr Op op = Spec.op;
  constexpr std::size_t in = Spec.in.width, out = Spec.out.width, features = Spec.in.features();
  if constexpr (op == Op::linear) return Linear<in, out, Options...>{};
  if constexpr (op == Op::layer_norm) return LayerNorm<in>{};
  if constexpr (op == Op::batch_norm) {
    return std::conditional_t<Spec.in.family == Family::image, BatchNorm2d<features>,
                              BatchNorm1d<features>>{};
  }
  if constexpr (op == Op::convolution || op == Op::max_pool || op == Op::average_pool)
    return sliding_layer_for<Spec, Options...>();
  if constexpr (op == Op::causal_convolution) {
    return CausalConv1d<in, out, Spec.across.size, Dilation<Spec.across.dilation>,
                        Groups<Spec.groups>, Options...>{};
  }
  if constexpr (op == Op::gru) return GRU<in, out, Spec.levels>{};
  if constexpr (op == Op::lstm) return LSTM<in, out, Spec.levels>{};
  if constexpr (op == Op::global_pool) return GlobalAvgPool{};
  if constexpr (op == Op::flatten) return Flatten{};
  if constexpr (op == Op::last_step) return LastStep{};
  if constexpr (op == Op::softmax) return Softmax{};
  if constexpr (op == Op::log_softmax) return LogSoftmax{};
  if constexpr (op == Op::dropout) return Dropout<0.25>{};
  if constexpr (op == Op::relu) return ReLU{};
  if constexpr (op == Op::sigmoid) return Sigmoid{};
  if constexpr (op == Op::tanh) return Tanh{};
  if constexpr (op == Op::leaky_relu) return LeakyReLU<0.2>{};
  if constexpr (op == Op::elu) return ELU<>{};
  if constexpr (op == Op::gelu) return GELU{};
  if constexpr (op == Op::silu) return SiLU{};
  if constexpr (op == Op::softplus) return Softplus{};
}

template <std::uint64_t Seed, std::size_t I>
constexpr auto member_for() {
  constexpr Node node = graph_of<Seed>.storage[I];
  if constexpr (I == 0 || node.owner != I || is_join(node.layer.op))
    return NoLayer{};
  else if constexpr (node.layer.bias)
    return layer_for<node.layer>();
  else
    return layer_for<node.layer, NoBias>();
}

template <std::size_t I>
inline constexpr char key_of[2] = {letter_of(I), '\0'};

template <std::uint64_t Seed, class Nodes = std::make_index_sequence<graph_of<Seed>.size>>
class Network;

template <std::uint64_t Seed, std::size_t... I>
class Network<Seed, std::index_sequence<I...>> {
 public:
  using Input = decltype(shape_for<graph_of<Seed>.input()>());

  constexpr void members(auto visit) const { (visit(key_of<I>, std::get<I>(layers_)), ...); }
  constexpr auto forward(auto x) const { return run_after(x); }

 private:
  /// Runs the remaining nodes, given the values of those so far.
  constexpr auto run_after(auto... values) const {
    constexpr std::size_t done = sizeof...(values);
    const std::tuple known{values...};
    if constexpr (done == sizeof...(I)) {
      return std::get<done - 1>(known);
    } else {
      constexpr Node node = graph_of<Seed>.storage[done];
      return run_after(values..., run<node.layer.op, node.owner>(std::get<node.first>(known),
                                                                 std::get<node.second>(known)));
    }
  }

  template <Op Which, std::size_t Owner>
  constexpr auto run(auto a, [[maybe_unused]] auto b) const {
    if constexpr (Which == Op::add) return a + b;
    if constexpr (Which == Op::subtract) return a - b;
    if constexpr (Which == Op::multiply) return a * b;
    if constexpr (Which == Op::cat) return cat(a, b);
    if constexpr (!is_join(Which)) return std::get<Owner>(layers_)(a);
  }

  std::tuple<decltype(member_for<Seed, I>())...> layers_{};
};

/// The Freeze that names the frozen layers, once it has looked at the nodes from `Next` on.
template <std::uint64_t Seed, std::size_t Next = 0, std::size_t... Frozen>
constexpr auto freeze_for() {
  if constexpr (Next == graph_of<Seed>.size)
    return Freeze<key_of<Frozen>...>{};
  else if constexpr (graph_of<Seed>.storage[Next].frozen &&
                     graph_of<Seed>.storage[Next].owner == Next)
    return freeze_for<Seed, Next + 1, Frozen..., Next>();
  else
    return freeze_for<Seed, Next + 1, Frozen...>();
}

}  // namespace generated
