// A loss with a forward() as a small network of its own, which is traced and run like any other.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/infer/execute.hpp"
#include "tautnn/ops/reduce.hpp"
#include "tautnn/train/criterion.hpp"
#include "tautnn/weights/plain_struct.hpp"

namespace tautnn {

/// A number of a loss with a `forward()` that may change at run time. `forward()` runs during
/// compilation, so it sees this as a value, like a Buffer, and never as the number that it holds.
///
///     struct Pinball {
///       LossOption quantile = 0.5;
///       constexpr auto forward(auto p, auto y) const {
///         return maximum(quantile * (y - p), (quantile - 1) * (y - p));
///       }
///     };
///     inline constexpr LossFunction<Pinball> pinball;  // pinball(p, y, {.quantile = 0.9})
class LossOption : public Value<Unbatched<>> {
 public:
  TAUTNN_INLINE constexpr LossOption(double number = 0) : number_(number) {}

  /// Not constexpr, so that a forward() cannot take the default for good.
  TAUTNN_INLINE double item() const { return number_; }

 private:
  double number_;
};

}  // namespace tautnn

namespace tautnn::detail {

/// Calls `visit` with each LossOption in `part`, at any depth. Returns false if it holds any other
/// data, which a trace would take for a constant.
template <class Part, class Visit>
constexpr bool for_each_option([[maybe_unused]] const Part& part,
                               [[maybe_unused]] const Visit& visit) {
  if constexpr (std::is_same_v<Part, LossOption>) {
    visit(part);
    return true;
  } else if constexpr (IsLayer<Part>) {
    return Part::state.empty();
  } else if constexpr (std::is_empty_v<Part>) {
    return true;
  } else if constexpr (IsPlainStruct<Part>) {
    return unpack(member_addresses(part), [&](const auto*... members) {
      return (for_each_option(*members, visit) && ...);
    });
  } else {
    return false;
  }
}

/// The number of a loss's options, or `none` if it has other data.
template <class Criterion>
constexpr std::size_t count_options() {
  std::size_t count = 0;
  if constexpr (std::is_aggregate_v<Criterion> || std::is_empty_v<Criterion>) {
    if (for_each_option(Criterion{}, [&](const LossOption&) { ++count; })) return count;
  }
  return none;
}

template <class Criterion>
inline constexpr std::size_t option_count =
    count_options<Criterion>() == none ? 0 : count_options<Criterion>();

/// Not an alias, which nvcc would resolve before it expands the pack.
template <std::size_t>
struct OptionShape {
  using type = Unbatched<>;
};

template <class Criterion, class Arguments,
          class Options = std::make_index_sequence<option_count<Criterion>>>
struct LossPlan;

/// Its inputs are the loss's arguments and then its options. Its output is one number.
template <class Criterion, class... Shapes, std::size_t... Option>
struct LossPlan<Criterion, Inputs<Shapes...>, std::index_sequence<Option...>> {
  static constexpr bool is_loss_plan = true;
  using Input = Inputs<Shapes..., typename OptionShape<Option>::type...>;

  constexpr Value<Unbatched<>> forward(Value<Shapes>... arguments,
                                       Value<typename OptionShape<Option>::type>... options) const {
    Tracer& tracer = *get<0>(pack(arguments...)).tracer;
    if constexpr (count_options<Criterion>() == none) {
      tracer.reject<fault::LossHasPlainData<Criterion>>(none);
    } else if constexpr (requires(const Criterion c) { as_value(c.forward(arguments...)); }) {
      Criterion criterion{};
      const Value<Unbatched<>> values[] = {options..., {}};
      std::size_t next = 0;
      for_each_option(criterion, [&](const Value<Unbatched<>>& option) {
        const_cast<Value<Unbatched<>>&>(option) = values[next++];
      });
      return mean(as_value(std::as_const(criterion).forward(arguments...)));
    } else {
      tracer.reject<fault::LossNotCallable<Criterion, Inputs<Shapes...>>>(none);
    }
    return constant(tracer, 0);
  }
};

/// The shape of an argument that goes with a prediction of shape `S`.
template <class Criterion, class S, bool IsTarget>
using ArgumentShape =
    std::conditional_t<IsTarget && target_domain<Criterion> == Domain::class_indices,
                       typename S::template WithColumns<1>, S>;

template <class Criterion>
concept DeclaresArguments = InputsOf<Criterion>::is_declared;

/// Whether the shapes are as many as declared, and the same where `known` has a bit.
template <std::size_t... I, class... Declared, class... Given>
constexpr bool arguments_fit(Slots<std::index_sequence<I...>, Declared...>, Inputs<Given...>,
                             [[maybe_unused]] std::size_t known) {
  if constexpr (sizeof...(Declared) == sizeof...(Given))
    return (((known >> I) % 2 == 0 || std::is_same_v<Declared, Given>) && ...);
  return false;
}

template <class Indices, class... Shapes>
Inputs<Shapes...> as_inputs(Slots<Indices, Shapes...>);

template <class Criterion>
using DeclaredArguments = decltype(as_inputs(typename InputsOf<Criterion>::Shapes{}));

/// Whether a loss that declares its `Input` is given something else.
template <class Criterion, class Given, std::size_t Known>
inline constexpr bool misfits =
    DeclaresArguments<Criterion> &&
    !arguments_fit(typename InputsOf<Criterion>::Shapes{}, Given{}, Known);

/// The shapes of a loss's arguments: its own `Input`, or else those `Given`. `Known` has a bit for
/// each of those that is certain, and so must agree.
template <class Criterion, class Given, std::size_t Known>
using LossArguments =
    std::conditional_t<DeclaresArguments<Criterion> && !misfits<Criterion, Given, Known>,
                       DeclaredArguments<Criterion>, Given>;

/// Whether the loss can be run on these arguments. If not, this causes the one compiler error.
template <class Criterion, class Plan, class Given, std::size_t Known>
constexpr bool check_plan() {
  if constexpr (misfits<Criterion, Given, Known>) {
    static_cast<void>(&fault::wrong_loss_arguments<Criterion, DeclaredArguments<Criterion>, Given>);
    return false;
  } else {
    return checked<Plan> && is_sound<Plan>;
  }
}

/// What a loss without trained tensors has in place of weights.
struct NoWeights {};

}  // namespace tautnn::detail

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Runs a LossPlan once, in scratch memory that it hands out from the start. `Gradients` has a bit
/// for each argument that gets one. `InPlace` has one for each that needs no copy.
template <class Plan, class Backend, class T, std::size_t Gradients, std::size_t InPlace>
class LossRunner {
  using Mode = std::conditional_t<Gradients != 0, Training<Freeze<>, Gradients>, Inference>;
  using Pointer = PointerTo<Backend, T>;
  static constexpr const auto& planned = schedule<Plan, Mode>;

  template <std::size_t K>
  static constexpr std::size_t room_of(std::size_t pitch) {
    using S = InputShape<Plan, K>;
    return (InPlace >> K) % 2 == 1 ? 0 : S::size * (S::batched ? pitch : 1);
  }

  template <std::size_t... K>
  static constexpr std::size_t copies(std::size_t pitch, std::index_sequence<K...>) {
    return (room_of<K>(pitch) + ...);
  }

 public:
  /// The elements of scratch for `sequences` sequences, with up to `pitch` steps in all.
  static constexpr std::size_t scratch_size(std::size_t sequences, std::size_t pitch) {
    return planned.scratch.per_sample * pitch + planned.scratch.per_batch +
           copies(pitch, std::make_index_sequence<input_count<Plan>>{}) +
           planned.carried * sequences + 1;
  }

  LossRunner(BatchSize size, std::size_t pitch, Pointer scratch,
             typename PassSeeds<Pointer>::Type seed = {})
      : frame_{.rows = size.rows,
               .pitch = pitch,
               .weights = {},
               .inputs = {},
               .outputs = {},
               .scratch = scratch,
               .seed = seed,
               .steps = size.steps},
        unused_(scratch + (planned.scratch.per_sample * pitch + planned.scratch.per_batch)) {}

  template <std::size_t K>
  std::size_t size_of() const {
    using S = InputShape<Plan, K>;
    return BatchSize{frame_.rows, frame_.steps}.samples<S>() * S::size;
  }

  /// Argument `K` lies at `values`. If it has a gradient, that goes to `gradient`.
  template <std::size_t K>
  void use(PointerTo<Backend, const T> values, Pointer gradient = {}) {
    frame_.inputs[K] = values;
    frame_.input_gradients[K] = gradient;
  }

  /// Where the caller is to copy argument `K`.
  template <std::size_t K>
  Pointer room_for() {
    const Pointer room = take(room_of<K>(frame_.pitch));
    frame_.inputs[K] = room;
    return room;
  }

  template <std::size_t K>
  auto argument() const {
    return frame_.inputs[K];
  }

  /// Writes the loss to `result`, and the gradients.
  template <class Engine, class Criterion>
  void run(const Criterion& criterion, Pointer result) {
    std::size_t next = input_count<Plan> - option_count<Criterion>;
    for_each_option(criterion, [&](const LossOption& option) {
      frame_.inputs[next++] = take_filled(1, option.item());
    });
    frame_.state = take_filled(planned.carried * frame_.rows, 0);
    frame_.outputs[0] = result;
    run_forward<Plan, Mode, Engine>(frame_);
    if constexpr (Gradients != 0) {
      frame_.output_gradients[0] = take_filled(1, 1);
      run_backward<Plan, Mode, Engine>(frame_);
    }
  }

 private:
  Pointer take(std::size_t size) { return std::exchange(unused_, unused_ + size); }

  static void fill(Pointer to, std::size_t size, double number) {
    ops::Primitives<typename Backend::Engine>{}.assign(ops::matrix(to, size, Index<1>{}), number);
  }

  Pointer take_filled(std::size_t size, double number) {
    if (size > 0) fill(unused_, size, number);
    return take(size);
  }

  Frame<Plan, Backend, T, std::size_t, NoWeights> frame_;
  Pointer unused_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
