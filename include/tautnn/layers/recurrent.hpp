// GRU and LSTM: stacks of cells, in one direction or both.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tautnn/graph/layer.hpp"
#include "tautnn/ops/concatenate.hpp"
#include "tautnn/ops/gru.hpp"
#include "tautnn/ops/lstm.hpp"
#include "tautnn/ops/reshaping.hpp"
#include "tautnn/ops/slices.hpp"

namespace tautnn {

/// Gives each level of a recurrent layer a second cell, which runs from the last step to the first.
struct Bidirectional {};

namespace detail {

/// What summaries and signatures show of a call of cell `C` that takes or keeps a state. Its
/// operands are the input and any given state, and its result is the cell's output.
template <class C>
struct StatefulCall : BuiltIn<StatefulCall<C>> {
  static constexpr auto state = C::state;
  static constexpr Text label() { return C::label(", with state"); }
};

/// The same for part `K` of the state in which the cells ended, with their output as its operand.
template <std::size_t K>
struct LastState : BuiltIn<LastState<K>> {
  static constexpr Text label() { return Text{} << (K == 0 ? "last state" : "last cell state"); }
};

template <class Self, template <std::size_t, std::size_t, std::size_t, class...> class Kind,
          std::size_t In, std::size_t Hidden, std::size_t Levels, class... Options>
class Stack : public Module<Self> {
  static constexpr bool has_bias = !has_option<NoBias, Options...>,
                        resets_before = has_option<ResetBefore, Options...>;
  static constexpr std::size_t directions = has_option<Bidirectional, Options...> ? 2 : 1,
                               levels = Levels > 0 ? Levels : 1, count = levels * directions;

  // Cell `I`, in the order of PyTorch's tensors and states: each level forward, and then reversed.
  template <std::size_t I, class... Chosen>
  using CellWith =
      Kind<(I < directions ? In : directions * Hidden), Hidden, I / directions, Chosen...>;
  template <std::size_t I, class... Chosen>
  using Directed = std::conditional_t<I % directions == 0, CellWith<I, Chosen...>,
                                      CellWith<I, Chosen..., Reverse>>;
  template <std::size_t I, class... Chosen>
  using Biased =
      std::conditional_t<has_bias, Directed<I, Chosen...>, Directed<I, Chosen..., NoBias>>;
  template <std::size_t I>
  using CellAt = std::conditional_t<resets_before, Biased<I, ResetBefore>, Biased<I>>;
  template <std::size_t... I>
  static auto cells_of(std::index_sequence<I...>) -> Pack<CellAt<I>...>;

  static constexpr std::size_t parts = CellAt<0>::state_parts;
  /// How many of the options suit this kind of cell.
  static constexpr std::size_t recognised = directions - has_bias + (resets_before && parts == 1);
  using StateShape = Shape<count, Hidden>;

  decltype(cells_of(std::make_index_sequence<count>{})) cells_{};

 public:
  using Input = TimeSeries<In>;

  /// The names of the cells' tensors tell them apart, so they share one key.
  constexpr void members(auto visit) const {
    unroll<count>([&](auto i) { visit("", get<i>(cells_)); });
  }

  /// The output alone, from a state of zero.
  template <class S>
  constexpr auto forward(Value<S> x) const {
    return through_levels(x, [&](auto i, auto input) { return get<i>(cells_)(input); });
  }

  /// The output and the last state, from a state of zero.
  template <class S>
  constexpr auto with_state(Value<S> x) const {
    return keeping_states(x);
  }

  /// The output and the last state, from the state that is given.
  template <class S, IsValue... Parts>
    requires(sizeof...(Parts) > 0)
  constexpr auto forward(Value<S> x, const Parts&... given) const {
    if constexpr (sizeof...(Parts) != parts) {
      refuse<fault::WrongOptions<Self, fault::Rule::recurrent_state>>(x);
      return with_state(x);
    } else if constexpr (!(is_state<typename Parts::Shape> && ...)) {
      (check_state(as_value(given)), ...);
      return with_state(x);
    } else {
      return keeping_states(x, as_value(given)...);
    }
  }

 private:
  template <class S>
  static constexpr bool is_state = !S::timed && std::is_same_v<SizesOn<Shape<>, S>, StateShape>;

  template <class Reason, class S>
  constexpr void refuse(Value<S> x) const {
    x.tracer->template reject<Reason>(x.tracer->find(&get<0>(cells_)));
  }

  template <class S>
  constexpr void check_state([[maybe_unused]] Value<S> part) const {
    if constexpr (!is_state<S>) refuse<fault::WrongState<Self, StateShape, S>>(part);
  }

  static constexpr auto joined(auto only) { return only; }
  static constexpr auto joined(auto first, auto second, auto... rest) {
    return cat(first, second, rest...);
  }

  /// Takes `x` through the levels from `Level` on, where `run(i, input)` is the output of cell `i`.
  template <std::size_t Level = 0, class S>
  constexpr auto through_levels(Value<S> x, const auto& run) const {
    if constexpr (Level == 0 && (Levels == 0 || recognised != sizeof...(Options)))
      refuse<fault::WrongOptions<Self, fault::Rule::recurrent_options>>(x);
    if constexpr (Level == levels) {
      return x;
    } else if constexpr (directions == 1) {
      return through_levels<Level + 1>(run(Index<Level>{}, x), run);
    } else {
      // One after the other, since compilers order a call's arguments differently.
      const auto onward = run(Index<2 * Level>{}, x);
      const auto back = run(Index<2 * Level + 1>{}, x);
      return through_levels<Level + 1>(cat(onward, back), run);
    }
  }

  /// The whole state of cell `I` after each step.
  template <std::size_t I, class S, class... Parts>
  static constexpr auto states_of(std::size_t member, Value<S> x, Value<Parts>... given) {
    const auto input = arranged(x, false);
    if constexpr (sizeof...(Parts) == 0) {
      return record<WithState<CellAt<I>, Start::zero>>(member, input);
    } else {
      const auto start = select<-2, I>(joined(given...));
      constexpr Start from = decltype(start)::Shape::batched ? Start::per_sample : Start::shared;
      return record<WithState<CellAt<I>, from>>(member, input, start);
    }
  }

  using Last = std::array<Value<Shape<parts * Hidden>>, count>;

  /// The output of cell `I`. Its last state goes to `last[I]`.
  template <std::size_t I, class S, class Given, std::size_t... K>
  constexpr auto call_cell(Last& last, Value<S> x, [[maybe_unused]] const Given& given,
                           std::index_sequence<K...>) const {
    const std::size_t member = x.tracer->find(&get<I>(cells_));
    const auto body = [&] {
      const auto states = states_of<I>(member, x, get<K>(given)...);
      last[I] = at_end<CellAt<I>::reversed>(states);
      return part<0>(states);
    };
    return record_composite<StatefulCall<CellAt<I>>>(member, body, x, get<K>(given)...);
  }

  template <std::size_t K, class S>
  static constexpr auto last_state(const Last& last, Value<S> output) {
    const auto body = [&] {
      return part<K>(reshape<count, parts * Hidden>(
          std::apply([](auto... each) { return joined(each...); }, last)));
    };
    return record_composite<LastState<K>>(none, body, output);
  }

  /// The output and each part of the last state.
  template <class S, class... Parts>
  constexpr auto keeping_states(Value<S> x, Value<Parts>... given) const {
    using Expected = typename CellAt<0>::template Expects<S>;
    if constexpr (!std::is_same_v<Expected, S>) refuse<fault::WrongSize<Self, Expected, S>>(x);
    if (x.tracer->find(&get<0>(cells_)) == none) refuse<fault::NotAMember<Self>>(x);

    Last last{};
    const Pack<Value<Parts>...> start{{given}...};
    const std::index_sequence_for<Parts...> each{};
    const auto y = through_levels(x, [&](auto i, auto input) {
      return this->template call_cell<i>(last, input, start, each);
    });
    if constexpr (parts == 1)
      return std::tuple{y, last_state<0>(last, y)};
    else
      return std::tuple{y, last_state<0>(last, y), last_state<1>(last, y)};
  }

  template <std::size_t K>
  static constexpr auto part(auto states) {
    if constexpr (parts == 1)
      return states;
    else
      return narrow<-1, K * Hidden, Hidden>(states);
  }

  template <bool Reversed, class S>
  static constexpr auto at_end(Value<S> states) {
    if constexpr (!S::timed)
      return select<1, Reversed ? 0 : S::rows - 1>(states);
    else if constexpr (Reversed)
      return FirstStep{}(states);
    else
      return last_step(states);
  }
};

}  // namespace detail

/// `nn.GRU(In, Hidden, num_layers=Levels, batch_first=True)`: TimeSeries<In> to TimeSeries<Hidden>,
/// or [steps, In] to [steps, Hidden]. Its options are NoBias, ResetBefore, and Bidirectional, which
/// doubles the output's width. A state is [Levels * directions, Hidden] for each sample, or one for
/// all:
///
///     auto y = gru(x);
///     auto [y, h] = gru(x, h0);
///     auto [y, h] = gru.with_state(x);  // From zero.
template <std::size_t In, std::size_t Hidden, std::size_t Levels = 1, class... Options>
struct GRU
    : detail::Stack<GRU<In, Hidden, Levels, Options...>, GRULevel, In, Hidden, Levels, Options...> {
};

/// `nn.LSTM`, like GRU but with a state in two parts: `auto [y, h, c] = lstm(x, h0, c0)`.
template <std::size_t In, std::size_t Hidden, std::size_t Levels = 1, class... Options>
struct LSTM : detail::Stack<LSTM<In, Hidden, Levels, Options...>, LSTMLevel, In, Hidden, Levels,
                            Options...> {};

}  // namespace tautnn
