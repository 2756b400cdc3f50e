// Calling a loss: on a Trainer's prediction, where it can go backward, or on plain numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tautnn/layers/probabilities.hpp"
#include "tautnn/layers/scaling.hpp"
#include "tautnn/support/flattened.hpp"
#include "tautnn/support/probabilities.hpp"
#include "tautnn/train/plain_loss.hpp"
#include "tautnn/train/run.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class M>
struct DividedBy {
  M divisor;

  template <class E>
  TAUTNN_FN auto operator()(const E& e) const {
    return e / divisor;
  }
};

template <class Net>
constexpr bool ends_in_inverse_scaler() {
  if constexpr (is_sound<Net>) {
    using Last = typename CallAt<Net, plan<Net>.output - 1>::Layer;
    if constexpr (IsScaler<Last>) return Last::inverse;
  }
  return false;
}

/// Evaluates the criterion on the run's output and targets, into `run.number(0)`.
template <class Engine, class Run, class Criterion, class Gradient>
void evaluate_on_run(Run& run, const Criterion& criterion, Gradient gradient) {
  using Net = typename Run::Net;
  using Layout = typename Run::Layout;
  using ConstPointer = PointerTo<typename Run::Backend, const typename Run::T>;
  constexpr Index<Layout::Output::columns> columns;
  const std::size_t rows = run.output_samples() * Layout::Output::rows;
  const LossPass<Engine, typename Run::Backend, typename Run::Pointer, std::size_t, Index<columns>>
      pass{{},
           rows,
           columns,
           run.at(Layout::loss_scratch),
           run.pitch() * Layout::Output::rows,
           run.memory.fixed() + Layout::class_rows,
           run.number(1).data};
  const auto prediction = ops::matrix(ConstPointer{run.at(Layout::output)}, rows, columns);
  const auto target =
      ops::matrix(ConstPointer{run.at(Layout::target)}, rows, target_columns<Criterion>(columns));

  if constexpr (ends_in_inverse_scaler<Net>()) {
    static_assert(target_domain<Criterion> == Domain::numbers,
                  "tautnn: an inverse scaling layer is for regression losses");
    constexpr std::size_t first =
        layout<Net>.layers[plan<Net>.steps[plan<Net>.output - 1].member].first_tensor;
    const auto offset = tensor_matrix<Net, first>(run.weights().template at<first>());
    const auto scale = tensor_matrix<Net, first + 1>(run.weights().template at<first + 1>());
    const auto unscaled = [&] {
      if constexpr (std::is_same_v<Gradient, ops::Discard>)
        return gradient;
      else
        return ops::destination(gradient, std::false_type{}, DividedBy<decltype(scale)>{scale});
    }();
    evaluate_criterion(criterion, pass, (prediction - offset) / scale, (target - offset) / scale,
                       run.number(0), unscaled);
  } else {
    evaluate_criterion(criterion, pass, prediction, target, run.number(0), gradient);
  }
}

/// Whether `x` is a trainer's prediction, or a view of one, that a later pass has overwritten.
template <class X>
bool is_overwritten([[maybe_unused]] const X& x) {
  if constexpr (requires { requires X::has_copy; })
    return false;
  else if constexpr (requires { x.ticket; })
    return !x.ticket.is_current();
  else if constexpr (requires { x.storage().ticket; })
    return is_overwritten(x.storage());
  else
    return false;
}

/// Copies the targets into the run, and checks them and the predictions.
template <class Run, class Criterion, class Targets>
TAUTNN_INLINE bool accept_targets(Run& run, const Criterion& criterion, const Targets& targets) {
  using Backend = typename Run::Backend;
  using Output = typename Run::Layout::Output;
  if (is_overwritten(targets)) {
    run.report(
        misuse("%s: the target is a prediction that a later pass has overwritten; copy it, or take "
               "it from model(x)",
               loss_name<Criterion>));
    return false;
  }
  const std::size_t width = Output::rows * target_columns<Criterion>(Output::columns);
  run.target_count = run.output_samples() * width;
  if constexpr (!Batch<Targets>) {
    if (const std::size_t size = flattened(targets).size; size != run.target_count) {
      run.report(misuse("%s expects [%.0f, %.0f] targets, but got %.0f values",
                        loss_name<Criterion>, run.output_samples(), width, size));
      return false;
    }
  }
  if constexpr (on_host<Backend>) {
    const auto to = run.at(Run::Layout::target);
    if constexpr (Batch<Targets>) {
      TrainingBatches<Backend>::template write_targets<Criterion>(run.size(), Output{}, targets,
                                                                  to);
    } else {
      Backend::write(to, run.target_count, flattened(targets));
    }
    return check_loss_arguments(criterion, run.outputs(), to, run.output_samples() * Output::rows,
                                Output::columns, run.report);
  } else {
    return TrainingBatches<Backend>::accept_targets(run, criterion, targets);
  }
}

/// The loss in `run.number(0)`. If it `Trains` and is not finite, it blocks updates.
template <bool Trains, class Run>
auto take_loss(Run& run) {
  if constexpr (on_host<typename Run::Backend>) {
    const Loss<typename Run::T> value{run.read_number(0)};
    if (Trains && !math::is_finite(value.item())) run.block("the loss");
    return value;
  } else {
    auto& device = run.device;
    if constexpr (Trains) {
      // Here waiting is worth a message that names the row.
      if (device.bad_target && !math::is_finite(run.read_number(0))) {
        device.guard->check();
        run.block("the loss");
      }
      device.guard->expect_finite(run.number(0).data, decltype(Run::device)::Subject::loss);
    }
    return device.losses.record(run.number(0).data);
  }
}

template <class TicketType, class Criterion, class Targets>
auto loss_of_pass(TicketType ticket, const Criterion& criterion, const Targets& targets) {
  using Run = typename TicketType::Run;
  using Value = typename LossOf<Run>::type;
  Run* const run = ticket.run_for(loss_name<Criterion>);
  const bool accepted = run != nullptr && accept_targets(*run, criterion, targets);
  if constexpr (TicketType::trains) {
    if (!accepted) return TrainingLoss<TicketType>{Value{}, {}, 0};
    using Output = typename Run::Layout::Output;
    const std::uint64_t number = run->claim_loss();
    const auto gradient = ops::matrix(
        run->loss_gradient(number), run->output_samples() * Output::rows, Index<Output::columns>{});
    evaluate_on_run<typename TicketType::Engine>(*run, criterion, gradient);
    return TrainingLoss<TicketType>{take_loss<true>(*run), ticket, number};
  } else {
    if (!accepted) return Value{};
    evaluate_on_run<typename TicketType::Engine>(*run, criterion, ops::Discard{});
    return take_loss<false>(*run);
  }
}

/// The xtensor that a Trainer gave. A view of it shows the same storage, but other elements.
template <class P>
concept WholePrediction =
    requires(P p) { p.storage().ticket; } && !requires(P p) { p.expression(); };

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// A criterion as a function: `inline constexpr LossFunction<LogCosh> log_cosh;`.
template <class Criterion>
struct LossFunction {
  Criterion criterion{};

  /// `prediction` comes from a Trainer, or is an xtensor expression or one sample's std::array.
  template <class Prediction, class Targets>
  auto operator()(const Prediction& prediction, const Targets& targets) const {
    return (*this)(prediction, targets, criterion);
  }

  /// The same with options: `cross_entropy(scores, y, {.label_smoothing = 0.1})`.
  template <class Prediction, class Targets>
  auto operator()(const Prediction& prediction, const Targets& targets,
                  const Criterion& options) const {
    constexpr Domain domain = detail::prediction_domain<Criterion>;
    if constexpr ((domain == Domain::logits || domain == Domain::class_scores) &&
                  detail::holds_probabilities<Prediction>()) {
      static_cast<void>(&fault::probabilities_as_logits<Criterion>);
    }
    if constexpr (requires { prediction.ticket; }) {
      return detail::loss_of_pass(prediction.ticket, options, targets);
    } else if constexpr (detail::WholePrediction<Prediction>) {
      return detail::loss_of_pass(prediction.storage().ticket, options, targets);
    } else if constexpr (detail::Batch<Prediction>) {
      using Hosted = std::conditional_t<true, Cpu, Prediction>;
      return detail::TrainingBatches<Hosted>::loss(options, prediction, targets);
    } else {
      return detail::loss_of_sample(options, prediction, targets);
    }
  }

  /// The function with its options fixed, for `fit`: `huber_loss.with({.delta = 2})`.
  constexpr LossFunction with(const Criterion& options) const { return {options}; }
};

}  // namespace tautnn::inline TAUTNN_TARGET
