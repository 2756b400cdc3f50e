// Calls a loss that has a forward(), on a Trainer's pass.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/infer/constants.hpp"
#include "tautnn/train/formula_loss.hpp"
#include "tautnn/train/loss_plan.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Which output of a trainer of type `Owner` the argument `X` is, or `none`.
template <class Owner, class X>
constexpr std::size_t output_number() {
  if constexpr (IsPrediction<X>) {
    if (std::is_same_v<typename PassOutputOf<X>::Owner, Owner>) return PassOutputOf<X>::output;
  }
  return none;
}

/// The output whose shape argument `i` has unless the loss says otherwise: a prediction its own,
/// and the n-th target that of the n-th prediction, or else of the first.
template <std::size_t N>
constexpr std::size_t output_like(std::size_t i, std::array<std::size_t, N> outputs) {
  if (outputs[i] != none) return outputs[i];
  std::size_t earlier_targets = 0;
  for (std::size_t j = 0; j < i; ++j) earlier_targets += outputs[j] == none ? 1 : 0;
  for (const std::size_t output : outputs) {
    if (output != none && earlier_targets-- == 0) return output;
  }
  return outputs[0];
}

/// A loss of a network that ends in an inverse scaling layer compares scaled values.
template <class Criterion>
struct OnScaledValues {
  Criterion criterion;

  constexpr auto forward(auto prediction, auto target, auto offset, auto scale) const {
    return criterion.forward((prediction - offset) / scale, (target - offset) / scale);
  }
};

template <class Criterion, class Positions, class First, class... Rest>
class TracedLoss;

template <class Criterion, std::size_t... I, class First, class... Rest>
class TracedLoss<Criterion, std::index_sequence<I...>, First, Rest...> {
  using Handle = typename PassOutputOf<First>::Handle;
  using Owner = typename Handle::Owner;
  using Net = typename Owner::Net;
  using T = typename Owner::T;
  using Offsets = typename Owner::Offsets;
  static constexpr const char* name = loss_name<Criterion>;
  static constexpr std::size_t count = sizeof...(I);
  static constexpr std::array outputs{PassOutputOf<First>::output, output_number<Owner, Rest>()...};
  static constexpr std::array trains{Handle::trains, GetsGradient<Rest, Handle>...};
  static constexpr std::size_t gradients = ((std::size_t{trains[I]} << I) | ...);

  template <std::size_t K>
  using Given =
      ArgumentShape<Criterion, OutputShape<Net, output_like(K, outputs)>, outputs[K] == none>;
  static constexpr std::size_t predictions = ((std::size_t{outputs[I] != none} << I) | ...);
  using Shapes = LossArguments<Criterion, Inputs<Given<I>...>, predictions>;
  template <std::size_t K>
  using ShapeOf = std::remove_const_t<std::tuple_element_t<K, typename InputList<Shapes>::Shapes>>;

  static constexpr bool scales =
      ((outputs[I] != none && ends_in_inverse_scaler<Net, output_like(I, outputs)>()) || ...);
  /// One prediction and a target for it, as a built-in loss takes them.
  static constexpr bool is_pair =
      count == 2 && !trains[count - 1] &&
      std::is_same_v<ShapeOf<count - 1>, ArgumentShape<Criterion, ShapeOf<0>, true>>;
  static_assert(is_pair || !scales,
                "tautnn: a loss on the output of an inverse scaling layer compares scaled values, "
                "so it takes that prediction and one target of its shape");

  using Row = Unbatched<ShapeOf<0>::columns>;
  using Plan =
      std::conditional_t<scales && is_pair,
                         LossPlan<OnScaledValues<Criterion>, Inputs<ShapeOf<I>..., Row, Row>>,
                         LossPlan<Criterion, Shapes>>;
  using Runner = LossRunner<Plan, typename Owner::Backend, T, gradients,
                            gradients | 1 | (scales && is_pair ? 0b1100 : 0)>;

  /// The arguments that get a gradient.
  static constexpr std::size_t trained_count = (std::size_t{trains[I]} + ...);
  static constexpr auto trained = [] {
    std::array<std::size_t, count> positions{};
    for (std::size_t i = 0, next = 0; i < count; ++i) {
      if (trains[i]) positions[next++] = i;
    }
    return positions;
  }();

  template <std::size_t... J>
  static auto loss_type(std::index_sequence<J...>) -> TrainingLoss<Handle, outputs[trained[J]]...>;
  using Result = std::conditional_t<Handle::trains,
                                    decltype(loss_type(std::make_index_sequence<trained_count>{})),
                                    typename Owner::Device::LossValue>;

 public:
  static constexpr bool is_callable =
      check_plan<Criterion, Plan, Inputs<Given<I>...>, predictions>();

  static Result call(const Criterion& criterion, const First& first, const Rest&... rest) {
    const Handle handle = pass_output_of(first).handle;
    Owner* const step = handle.owner_for(name);
    if (step == nullptr || !(is_of_pass(handle, rest) && ...)) return Result{};
    auto& state = step->state;
    if constexpr (!is_callable) {
      return Result{};
    } else if constexpr (Owner::Memory::max_rows == none) {
      const std::size_t size = Runner::scratch_size(state.size.rows, state.pitch);
      return run(criterion, handle, *step, state.memory.loss_room(size), first, rest...);
    } else {
      constexpr std::size_t size =
          Runner::scratch_size(Owner::Memory::max_sequences, Owner::Memory::max_rows);
      if constexpr (size <= Offsets::loss_room) {
        return run(criterion, handle, *step, state.memory.loss_room(size), first, rest...);
      } else {
        if constexpr (size * sizeof(T) > max_stack_scratch_bytes)
          static_cast<void>(&fault::loss_needs_scratch<LossScratch<size * sizeof(T)>>);
        T scratch[size];
        return run(criterion, handle, *step, &scratch[0], first, rest...);
      }
    }
  }

 private:
  /// A prediction of another pass would silently go without its gradient.
  template <class X>
  static bool is_of_pass([[maybe_unused]] const Handle& handle, [[maybe_unused]] const X& x) {
    if constexpr (GetsGradient<X, Handle>) {
      const Handle other = pass_output_of(x).handle;
      if (other.counter == handle.counter && other.pass == handle.pass) return true;
      handle.report(
          misuse("%s: the predictions come from two passes; to use one as a target, copy "
                 "it or take it from evaluate()",
                 name));
      return false;
    }
    return true;
  }

  /// Checks argument `K`, and copies it unless it lies in the trainer.
  template <std::size_t K, class X>
  static bool accept(const Criterion& criterion, Owner& step, Runner& runner, const X& x) {
    if constexpr (K == 0 || trains[K]) {
      runner.template use<K>(step.state.at(Offsets::template output<outputs[K]>));
      return true;
    } else if constexpr (is_pair) {
      return accept_targets<outputs[0]>(step, criterion, x, runner.template room_for<K>());
    } else {
      if (!check_argument<ShapeOf<K>>(x, step.state.size, name, false, step.report)) return false;
      write_argument<false>(step, x, runner.template size_of<K>(), runner.template room_for<K>(),
                            name);
      return true;
    }
  }

  /// Gives argument `K`'s gradient a slot, and returns the number of that loss.
  template <std::size_t K>
  static std::uint64_t claim(Owner& step, Runner& runner) {
    const std::uint64_t number = step.losses[outputs[K]].claim();
    runner.template use<K>(
        runner.template argument<K>(),
        step.state.template output_gradient<outputs[K]>(Owner::Slots::slot_of(number)).data);
    return number;
  }

  template <std::size_t... J>
  static std::array<std::uint64_t, trained_count> claim_all([[maybe_unused]] Owner& step,
                                                            [[maybe_unused]] Runner& runner,
                                                            std::index_sequence<J...>) {
    return {claim<trained[J]>(step, runner)...};
  }

  template <std::size_t K>
  static std::size_t bad_row([[maybe_unused]] const Runner& runner,
                             [[maybe_unused]] std::size_t rows) {
    if constexpr (K == 0 || trains[K] || !ShapeOf<K>::batched) {
      return none;
    } else {
      return find_non_finite_row<typename Owner::Backend>(runner.template argument<K>(),
                                                          runner.template size_of<K>(), rows);
    }
  }

  template <class Pointer, class... Xs>
  static Result run(const Criterion& criterion, Handle handle, Owner& step, Pointer scratch,
                    const Xs&... xs) {
    auto& state = step.state;
    Runner runner{state.size, state.pitch, scratch, state.seed_for(DrawnFor::loss)};
    if (!(accept<I>(criterion, step, runner, xs) && ...) ||
        (!is_pair && !check_options(criterion, ShapeOf<0>::columns, step.report))) {
      return Result{};
    }
    if constexpr (scales && is_pair) {
      constexpr std::size_t offset = first_tensor_of_last_layer<Net, outputs[0]>();
      runner.template use<2>(state.weights().template at<offset>());
      runner.template use<3>(state.weights().template at<offset + 1>());
    }
    [[maybe_unused]] const auto numbers =
        claim_all(step, runner, std::make_index_sequence<trained_count>{});
    runner.template run<typename Handle::Engine>(criterion, state.number(0).data);
    auto loss = step.template take_loss<Handle::trains>(
        [&] { return first_bad_row(runner, state.size.rows); });
    if constexpr (Handle::trains)
      return Result{loss, {handle, numbers}};
    else
      return loss;
  }

  static std::size_t first_bad_row(const Runner& runner, std::size_t rows) {
    return std::min({bad_row<I>(runner, rows)...});
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
