// A loss that is a formula over one prediction and its target, on a Trainer's pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tautnn/layers/scaling.hpp"
#include "tautnn/ops/activations.hpp"
#include "tautnn/train/criterion.hpp"
#include "tautnn/train/prediction.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class M>
struct DividedBy {
  M divisor;

  template <class E>
  TAUTNN_FN auto operator()(const E& e) const {
    return e / divisor;
  }
};

template <class Net, std::size_t K>
constexpr bool ends_in_inverse_scaler() {
  if constexpr (is_sound<Net>) {
    if constexpr (IsScaler<LastLayer<Net, K>>) return LastLayer<Net, K>::inverse;
  }
  return false;
}

template <class Net, std::size_t K>
constexpr std::size_t first_tensor_of_last_layer() {
  return layout<Net>.layers[plan<Net>.steps[plan<Net>.returned[K]].member].first_tensor;
}

template <class Net, std::size_t K>
constexpr bool ends_in_sigmoid() {
  if constexpr (is_sound<Net>) return std::is_same_v<LastLayer<Net, K>, Sigmoid>;
  return false;
}

/// Evaluates the criterion on output `K` and the targets, into `state.number(0)`.
template <class Engine, std::size_t K, class S, class Criterion, class Gradient>
void evaluate_on_output(S& state, const Criterion& criterion, Gradient gradient) {
  using Net = typename S::Net;
  using Offsets = typename S::Offsets;
  using Out = OutputShape<Net, K>;
  using ConstPointer = PointerTo<typename S::Backend, const typename S::T>;
  constexpr Index<Out::columns> columns;
  const std::size_t rows = state.size.template samples<Out>() * Out::rows;
  const LossPass<Engine, typename S::Backend, typename S::Pointer, std::size_t, Index<columns>>
      pass{{},
           rows,
           columns,
           state.at(Offsets::loss_scratch),
           state.pitch * Out::rows,
           state.memory.fixed() + Offsets::class_rows,
           state.number(1).data};
  const auto prediction =
      ops::matrix(ConstPointer{state.at(Offsets::template output<K>)}, rows, columns);
  const auto target = ops::matrix(ConstPointer{state.at(Offsets::target)}, rows,
                                  target_columns<Criterion>(columns));

  if constexpr (ends_in_inverse_scaler<Net, K>()) {
    static_assert(target_domain<Criterion> == Domain::numbers,
                  "tautnn: an inverse scaling layer is for regression losses");
    constexpr std::size_t first = first_tensor_of_last_layer<Net, K>();
    const auto offset = tensor_matrix<Net, first>(state.weights().template at<first>());
    const auto scale = tensor_matrix<Net, first + 1>(state.weights().template at<first + 1>());
    const auto unscaled = [&] {
      if constexpr (std::is_same_v<Gradient, ops::Discard>)
        return gradient;
      else
        return ops::destination(gradient, std::false_type{}, DividedBy<decltype(scale)>{scale});
    }();
    evaluate_criterion(criterion, pass, (prediction - offset) / scale, (target - offset) / scale,
                       state.number(0), unscaled);
  } else {
    evaluate_criterion(criterion, pass, prediction, target, state.number(0), gradient);
  }
}

/// Copies the targets of output `K` to `to`, and checks them, the predictions and the options.
template <std::size_t K, class Step, class Criterion, class Targets, class Pointer>
TAUTNN_INLINE bool accept_targets(Step& step, const Criterion& criterion, const Targets& targets,
                                  Pointer to) {
  using Out = OutputShape<typename Step::Net, K>;
  constexpr const char* name = loss_name<Criterion>;
  constexpr Domain domain = target_domain<Criterion>;
  if (!check_argument<Out>(targets, step.state.size, name, domain == Domain::class_indices,
                           step.report)) {
    return false;
  }
  const std::size_t rows = step.state.size.template samples<Out>() * Out::rows;
  const auto* const on_the_host =
      write_argument < domain !=
      Domain::numbers > (step, targets, rows * target_columns<Criterion>(Out::columns), to, name);
  // To look at the predictions takes time, and on a device it means waiting.
  constexpr bool in_doubt = prediction_domain<Criterion> == Domain::probabilities &&
                            !ends_in_sigmoid<typename Step::Net, K>();
  return check_loss_arguments<in_doubt>(criterion,
                                        in_doubt ? step.template output_on_host<K>() : nullptr,
                                        on_the_host, rows, Out::columns, step.report);
}

template <class Handle, std::size_t K, class Criterion, class Targets>
auto formula_loss(const PassOutput<Handle, K>& prediction, const Criterion& criterion,
                  const Targets& targets) {
  using Step = typename Handle::Owner;
  using Out = OutputShape<typename Step::Net, K>;
  using Result =
      std::conditional_t<Handle::trains, TrainingLoss<Handle, K>, typename Step::Device::LossValue>;
  if constexpr (GetsGradient<Targets, Handle>) {
    if constexpr (PassOutputOf<Targets>::output != K)
      static_cast<void>(&fault::target_is_prediction<Criterion>);
  }
  Step* const step = prediction.handle.owner_for(loss_name<Criterion>);
  if (step == nullptr) return Result{};
  auto& state = step->state;
  if (!accept_targets<K>(*step, criterion, targets, state.at(Step::Offsets::target)))
    return Result{};

  const auto bad_target_row = [step] {
    const BatchSize size = step->state.size;
    return find_non_finite_row<typename Step::Backend>(
        step->state.at(Step::Offsets::target),
        size.samples<Out>() * Out::rows * target_columns<Criterion>(Out::columns), size.rows);
  };
  if constexpr (Handle::trains) {
    const std::uint64_t number = step->losses[K].claim();
    const auto gradient = state.template output_gradient<K>(Step::Slots::slot_of(number));
    evaluate_on_output<typename Handle::Engine, K>(state, criterion,
                                                   ops::reshaped<Out::columns>(gradient));
    return Result{step->template take_loss<true>(bad_target_row), {prediction.handle, {number}}};
  } else {
    evaluate_on_output<typename Handle::Engine, K>(state, criterion, ops::Discard{});
    return step->template take_loss<false>(bad_target_row);
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
