// What the cells of GRU and LSTM share: their tensors, their walk along a sequence, and their
// state.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/math/gates.hpp"
#include "tautnn/ops/activations.hpp"
#include "tautnn/ops/options.hpp"
#include "tautnn/ops/time.hpp"

namespace tautnn {

/// Makes a `GRU` reset its state before the new gate's product, and not that product's result:
/// `n = tanh(W_in x + b_in + W_hn (r * h) + b_hn)`. It is ONNX's `linear_before_reset=0`, and
/// Keras' `reset_after=False`.
struct ResetBefore {};

}  // namespace tautnn

namespace tautnn::detail {

/// The option of a cell that runs from the last step to the first.
struct Reverse {};

inline constexpr const char* recurrent_stems[] = {"weight_ih_l", "weight_hh_l", "bias_ih_l",
                                                  "bias_hh_l"};

/// Such as "weight_ih_l0". The stem goes by its index, since nvcc garbles a string argument here.
template <std::size_t Stem, std::size_t Level, bool Reversed>
inline constexpr auto name_at_level =
    FixedText<31>{} << recurrent_stems[Stem] << Level << (Reversed ? "_reverse" : "");

/// One direction of level `Level` of a stack. It has `Gates` gates, and a state in `States` parts,
/// all of `Hidden` units. `Self` gives the math, over the steps of a whole sequence:
///
///     run(pass, x, y, tensors...)            goes on from `state_part<K>(pass)`
///     run_backward(pass, x, y, tensors...)   returns the gradients of the parts that it began with
///
/// A row of `y` is the first part of the state or, if it is wide enough, all parts side by side.
template <class Self, std::size_t In, std::size_t Hidden, std::size_t Gates, std::size_t States,
          std::size_t Level, class... Options>
struct Cell : BuiltIn<Self> {
  static constexpr std::size_t hidden = Hidden, width = Gates * Hidden, state_parts = States;
  static constexpr bool has_bias = !has_option<NoBias, Options...>,
                        reversed = has_option<Reverse, Options...>,
                        resets_before = has_option<ResetBefore, Options...>;
  /// Each step waits for the one before, so batches run many sequences side by side.
  static constexpr bool recurrent = true, in_lanes = true;
  static constexpr bool causal = !reversed;

  /// A sequence like `S`, of a fixed length or a time series, with `N` features.
  template <class S, std::size_t N>
  using Sequence =
      std::conditional_t < S::timed || S::rank<2, TimeSeries<N>, Shape<extent_of<S, 0>, N>>;

  using Input = TimeSeries<In>;
  template <class S>
  using Expects = Sequence<S, In>;
  template <class S>
  using OutputOf = Sequence<S, Hidden>;
  template <class S>
  static constexpr std::size_t multiply_adds = S::rows * (In + Hidden) * width;

  template <class S, class... Parts>
  using CarriedIfTimed = std::conditional_t<S::timed, Scratch<Parts...>, Scratch<>>;
  /// A sequence of fixed length carries nothing on, so its state is in the first temporaries.
  template <class S>
  using LocalState = PerSample<S::timed ? 0 : 1, Hidden>;

  static constexpr auto state = [] {
    constexpr Init init = Init::uniform(root_of_ratio(1, Hidden));
    constexpr State input{
        name_at_level<0, Level, reversed>.characters, {width, In}, init, Role::parameter, true};
    constexpr State loop{
        name_at_level<1, Level, reversed>.characters, {width, Hidden}, init, Role::parameter, true};
    if constexpr (has_bias) {
      return std::array{input, loop,
                        State{name_at_level<2, Level, reversed>.characters, {width}, init},
                        State{name_at_level<3, Level, reversed>.characters, {width}, init}};
    } else {
      return std::array{input, loop};
    }
  }();

  static constexpr Text label(std::string_view note = "") {
    Text rest = Text{} << Hidden;
    rest << (has_bias ? "" : ", NoBias") << (resets_before ? ", ResetBefore" : "");
    rest << (reversed ? ", reverse" : "") << note;
    return layer_label(Self::name, In, rest.view());
  }

  template <class Pass>
  TAUTNN_FLATTEN_FURTHER static constexpr void forward(Pass pass, auto x, auto y, auto... tensors) {
    if constexpr (!Pass::In::timed)
      for_each_part([&](auto k) { pass.assign(state_part<k>(pass), 0); });
    Self::run(pass, x, y, tensors...);
  }

  static constexpr void backward(auto pass, auto x, auto y, auto... tensors) {
    Self::run_backward(pass, x, y, tensors...);
  }

  /// Not `unroll`, which nvcc compiles for the device too, where a pass cannot run.
  static TAUTNN_INLINE constexpr void for_each_part(const auto& body) {
    body(Index<0>{});
    if constexpr (States == 2) body(Index<1>{});
  }

  /// Part `K` of the state, with a row for each sequence.
  template <std::size_t K, class Pass>
  static TAUTNN_INLINE constexpr auto state_part(const Pass& pass) {
    if constexpr (Pass::In::timed)
      return get<K>(pass.carried());
    else
      return get<K>(pass.temporary());
  }

 protected:
  template <class Pass>
  static TAUTNN_INLINE constexpr std::size_t steps(const Pass& pass) {
    return Pass::In::timed ? std::size_t{pass.steps} : Pass::In::rows;
  }

  /// The rows of `m` for the step that the cell takes after `t` others.
  template <class Pass, class M>
  static TAUTNN_INLINE constexpr auto at(const Pass& pass, const M& m, std::size_t t) {
    const std::size_t step = reversed ? steps(pass) - 1 - t : t;
    if constexpr (Pass::In::timed) {
      return pass.at_step(m, step);
    } else {  // The steps of one sample lie together.
      constexpr std::size_t columns = M::Columns::value;
      return ops::columns_from(ops::reshaped<Pass::In::rows * columns>(m), step * columns,
                               Index<columns>{});
    }
  }

  /// Each gate's columns of `m`, for a structured binding.
  static constexpr auto split(auto m) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return pack(ops::columns<I * Hidden, Hidden>(m)...);
    }(std::make_index_sequence<Gates>{});
  }

  /// A cell without biases has NoBias in their place.
  static TAUTNN_INLINE constexpr auto plus(auto product, [[maybe_unused]] auto bias) {
    if constexpr (has_bias)
      return product + bias;
    else
      return product;
  }

  /// The gradients of one of the two products, over all steps at once.
  static constexpr void product_backward(auto pass, auto input, auto weight,
                                         [[maybe_unused]] auto bias, auto gradient) {
    pass.assign(weight.grad(), matmul(transpose(input), gradient));
    if constexpr (has_bias) pass.column_sums(bias.grad(), gradient);
  }
};

/// Where a cell's state comes from.
enum class Start : unsigned char { zero, shared, per_sample };

template <class... Matrices>
auto with_flag(Scratch<Matrices...>) -> Scratch<Matrices..., PerRow<1>>;

/// A call of cell `C` whose result is its whole state after each step. Unless it starts from zero,
/// a second operand holds the state before the first, in one row for each sample or for all.
template <class C, Start From>
struct WithState : BuiltIn<WithState<C, From>> {
  static constexpr bool given = From != Start::zero, recurrent = true, in_lanes = true;
  /// A sample's own state comes from the whole of another sequence, which a Stream never has.
  static constexpr bool causal = C::causal && From != Start::per_sample;
  static constexpr auto state = C::state;

  template <class S, class...>
  using OutputOf = typename C::template Sequence<S, C::state_parts * C::hidden>;
  template <class S>
  static constexpr std::size_t multiply_adds = C::template multiply_adds<S>;

  /// A time series that is carried on must not start again, so a flag says whether it has begun.
  /// The position alone would not do, since it wraps around.
  template <class S, class Matrices>
  using Flagged = std::conditional_t<S::timed && given, decltype(with_flag(Matrices{})), Matrices>;
  template <class S>
  using Carried = Flagged<S, typename C::template Carried<S>>;
  template <class S>
  using Saved = Flagged<S, typename C::template Saved<S>>;
  template <class S>
  using Temporary = typename C::template Temporary<S>;

  static constexpr Text label() { return C::label(", with state"); }

  TAUTNN_FLATTEN_FURTHER static constexpr void forward(auto pass, auto... rest)
    requires(!given)
  {
    C::forward(pass, rest...);
  }

  static constexpr void backward(auto pass, auto... rest)
    requires(!given)
  {
    C::backward(pass, rest...);
  }

  template <class Pass>
    requires given
  TAUTNN_FLATTEN_FURTHER static constexpr void forward(Pass pass, auto x, auto start, auto y,
                                                       auto... tensors) {
    if constexpr (Pass::In::timed) {
      const auto begun = flag_in(pass.carried());
      if constexpr (Pass::saves) pass.assign(pass.at_step(flag_in(pass.saved()), 0), begun);
      if (pass.position == 0) {
        C::for_each_part([&](auto k) {
          const auto part = C::template state_part<k>(pass);
          pass.assign(part, part + (1 - begun) * part_of<k>(start));
        });
        pass.assign(begun, 1);
      }
    } else {
      C::for_each_part(
          [&](auto k) { pass.assign(C::template state_part<k>(pass), part_of<k>(start)); });
    }
    C::run(pass, x, y, tensors...);
  }

  template <class Pass>
    requires given
  static constexpr void backward(Pass pass, auto x, auto start, auto y, auto... tensors) {
    const auto gradients = C::run_backward(pass, x, y, tensors...);
    C::for_each_part([&](auto k) {
      const auto gradient = get<k>(gradients);
      if constexpr (Pass::In::timed)
        pass.assign(gradient, gradient * (1 - pass.at_step(flag_in(pass.saved()), 0)));
      if constexpr (From == Start::shared)
        pass.column_sums(part_of<k>(start.grad()), gradient);
      else
        pass.assign(part_of<k>(start.grad()), gradient);
    });
  }

 private:
  template <class Matrices>
  static constexpr auto flag_in(const Matrices& matrices) {
    return get<std::tuple_size_v<Matrices> - 1>(matrices);
  }

  template <std::size_t K>
  static constexpr auto part_of(auto m) {
    return ops::columns<K * C::hidden, C::hidden>(m);
  }
};

/// Where a reversed cell ends: TimeSeries<N> to Shape<N>.
struct FirstStep : BuiltIn<FirstStep> {
  template <class S>
  using OutputOf = Shape<S::columns>;
  static constexpr bool causal = false;

  static constexpr void forward(auto pass, auto x, auto y) { pass.assign(y, pass.at_step(x, 0)); }

  static constexpr void backward(auto pass, auto x, auto y) {
    pass.assign(x.grad(), gather(ShiftedRows{0, pass.sequences}, y.grad()));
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

}  // namespace tautnn::detail
