// What GRU and LSTM share: their tensors, their outer products, and stacking.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/layers/sequential.hpp"
#include "tautnn/math/gates.hpp"
#include "tautnn/ops/activations.hpp"
#include "tautnn/ops/options.hpp"

namespace tautnn::detail {

inline constexpr const char* recurrent_stems[] = {"weight_ih_l", "weight_hh_l", "bias_ih_l",
                                                  "bias_hh_l"};

/// Such as "weight_ih_l0". The stem goes by its index, since nvcc garbles a string argument here.
template <std::size_t Stem, std::size_t Level>
inline constexpr auto name_at_level = FixedText<31>{} << recurrent_stems[Stem] << Level;

/// Level `Level` of a stack, with `Gates` gates of `Hidden` units each.
template <class Self, std::size_t In, std::size_t Hidden, std::size_t Gates, std::size_t Level>
struct Recurrent : BuiltIn<Self> {
  static constexpr std::size_t width = Gates * Hidden;
  /// Each step waits for the one before, so batches run many sequences side by side.
  static constexpr bool recurrent = true;

  using Input = TimeSeries<In>;
  template <class>
  using OutputOf = TimeSeries<Hidden>;
  template <class>
  static constexpr std::size_t multiply_adds = (In + Hidden) * width;

  static constexpr Init init = Init::uniform(root_of_ratio(1, Hidden));
  static constexpr std::array state{
      State{name_at_level<0, Level>.characters, {width, In}, init, Role::parameter, true},
      State{name_at_level<1, Level>.characters, {width, Hidden}, init, Role::parameter, true},
      State{name_at_level<2, Level>.characters, {width}, init},
      State{name_at_level<3, Level>.characters, {width}, init}};

  /// Each gate's columns of `m`, for a structured binding.
  static constexpr auto split(auto m) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return pack(ops::columns<I * Hidden, Hidden>(m)...);
    }(std::make_index_sequence<Gates>{});
  }

  /// The gradients of one of the two products, over all steps at once.
  static constexpr void product_backward(auto pass, auto input, auto weight, auto bias,
                                         auto gradient) {
    pass.assign(weight.grad(), matmul(transpose(input), gradient));
    pass.column_sums(bias.grad(), gradient);
  }
};

struct Gate {
  template <class V>
  TAUTNN_FN V operator()(V x) const {
    return math::gate_sigmoid(x);
  }
};

struct Squash {
  template <class V>
  TAUTNN_FN V operator()(V x) const {
    return math::gate_tanh(x);
  }
};

constexpr auto gate(auto x) { return ops::map(Gate{}, x); }
constexpr auto squash(auto x) { return ops::map(Squash{}, x); }

/// `gradient` taken back through an activation that gave `output`.
template <class A>
constexpr auto through(auto gradient, auto output) {
  return ops::map(MapGradient<A>{}, gradient, output);
}

template <template <std::size_t, std::size_t, std::size_t> class Cell, std::size_t In,
          std::size_t Hidden, std::size_t... Level>
auto levels_of(std::index_sequence<Level...>)
    -> Sequential<Cell<Level == 0 ? In : Hidden, Hidden, Level>...>;

/// Levels that run one after another. Their tensors' names tell them apart, so they share one key.
template <template <std::size_t, std::size_t, std::size_t> class Cell, std::size_t In,
          std::size_t Hidden, std::size_t Levels>
struct Stack : decltype(levels_of<Cell, In, Hidden>(std::make_index_sequence<Levels>{})) {
  static_assert(Levels > 0, "tautnn: a recurrent layer needs at least one level");

  constexpr void members(auto visit) const {
    unroll<Levels>([&](auto i) { visit("", get<i>(this->layers)); });
  }
};

}  // namespace tautnn::detail
