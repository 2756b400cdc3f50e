// What defines a loss, and the checks on its arguments.
//
// A criterion is a struct in one of three forms:
// - `forward(predictions..., targets...)` is traced like a network's: see loss_plan.hpp.
// - `value(prediction, target)` is a TAUTNN_FN formula for one element, and the loss is its mean.
//   Unlike a trace, it takes plain predictions whose width only run time knows.
// - `evaluate(pass, prediction, target, loss, gradient)` does so too, in the primitives. It serves
//   the built-in losses that weigh their columns.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tautnn/formulas/jobs.hpp"
#include "tautnn/formulas/primitives.hpp"
#include "tautnn/graph/layer.hpp"
#include "tautnn/math/dual.hpp"
#include "tautnn/support/misuse.hpp"
#include "tautnn/support/pack.hpp"

namespace tautnn {

/// What a criterion's `predictions` and `targets` members can declare the arguments to be. Both
/// default to `numbers`. The declaration decides the range checks, and the accuracy in `fit`.
enum class Domain : std::uint8_t {
  numbers,
  /// Each from 0 to 1.
  probabilities,
  /// Each is the logit of its own probability.
  logits,
  /// A row has a score for each class, and the largest wins.
  class_scores,
  /// One whole number for each row.
  class_indices,
};

namespace detail {

/// Any data members of a criterion are its options. So a name means something to the library only
/// as a constant of the type that it expects.
template <class Address, class T>
concept ConstantOf = std::is_same_v<Address, const T*>;

template <class Criterion>
inline constexpr Domain prediction_domain = [] {
  if constexpr (requires {
                  { &Criterion::predictions } -> ConstantOf<Domain>;
                })
    return Criterion::predictions;
  return Domain::numbers;
}();

template <class Criterion>
inline constexpr Domain target_domain = [] {
  if constexpr (requires {
                  { &Criterion::targets } -> ConstantOf<Domain>;
                })
    return Criterion::targets;
  return Domain::numbers;
}();

template <class Criterion>
inline constexpr const char* loss_name = [] {
  if constexpr (requires {
                  { &Criterion::name } -> ConstantOf<const char*>;
                })
    return Criterion::name;
  return "the loss";
}();

template <class Criterion>
concept IsElementwise = requires(const Criterion& criterion) { criterion.value(0.0, 0.0); };

template <class Criterion>
concept IsTraced = !IsElementwise<Criterion> && IsModule<Criterion>;

/// The columns of the targets, for predictions of `columns`.
template <class Criterion, class Columns>
TAUTNN_FN auto target_columns([[maybe_unused]] Columns columns) {
  if constexpr (target_domain<Criterion> == Domain::class_indices)
    return Index<1>{};
  else
    return columns;
}

/// The first argument of a criterion's `evaluate`.
template <class Engine, class Backend, class Pointer, class Rows, class Columns>
struct LossPass : ops::Primitives<Engine> {
  Rows rows;
  Columns columns;
  Pointer column_memory;
  std::size_t pitch;
  Pointer row_memory, number_memory;

  /// Three scratch columns, with an element for each row of the predictions.
  TAUTNN_INLINE auto per_row() const {
    const auto column = [&](std::size_t i) {
      return ops::matrix(column_memory + i * pitch, rows, Index<1>{});
    };
    return pack(column(0), column(1), column(2));
  }

  /// Scratch row `which`, 0 or 1, set to `function(c)` for each column c.
  template <class Function>
  TAUTNN_INLINE auto per_column(std::size_t which, const Function& function) const {
    Backend::write(row_memory + which * columns, columns, function);
    return ops::matrix(row_memory + which * columns, Index<1>{}, columns);
  }

  /// A scratch matrix of one element.
  TAUTNN_INLINE auto number() const { return ops::matrix(number_memory, Index<1>{}, Index<1>{}); }
};

template <class Member, class Class>
Class* declarer_of(Member Class::*);

/// A subclass that changes `value` must not inherit the `slope` of the old one.
template <class Formula>
concept SlopeIsOutdated = requires {
  requires !std::is_convertible_v<decltype(declarer_of(&Formula::template slope<double>)),
                                  decltype(declarer_of(&Formula::template value<double>))>;
};

// nvcc 13 can answer wrongly where such an expression stands in a member function and names a
// member.
template <class Formula, class... V>
concept HasOwnSlope = requires(const Formula& formula, V... at) { formula.slope(at...); };
template <class Formula, class... V>
concept HasValueAt = requires(const Formula& formula, V... at) { formula.value(at...); };

template <class Formula>
struct LossValue {
  Formula formula;

  template <class V, class... Constants>
  TAUTNN_CALLS_USER V operator()(V prediction, Constants... constants) const {
    return formula.value(prediction, constants...);
  }
};

/// The slope along the prediction: the formula's own `slope`, or else by dual numbers.
template <class Formula>
struct LossSlope {
  Formula formula;

  template <class V, class... Constants>
  TAUTNN_CALLS_USER V operator()(V prediction, Constants... constants) const {
    using Dual = math::Dual<V>;
    if constexpr (HasOwnSlope<Formula, V, Constants...> && !SlopeIsOutdated<Formula>) {
      return formula.slope(prediction, constants...);
    } else if constexpr (HasValueAt<Formula, Dual, Constants...>) {
      return formula.value(Dual{prediction, V(1)}, constants...).tangent;
    } else {
      return formula.value(Dual{prediction, V(1)}, Dual{constants, V(0)}...).tangent;
    }
  }
};

/// Writes the mean of `formula.value(arguments...)` to `loss`, and its gradient for the first.
template <class Formula>
TAUTNN_INLINE void write_mean(const Formula& formula, const auto& pass, auto loss, auto gradient,
                              auto... arguments) {
  using T = typename decltype(loss)::Element;
  const T share = 1 / static_cast<T>(ops::times(pass.rows, pass.columns));
  pass.at_once(
      ops::job::total(loss, ops::map(LossValue<Formula>{formula}, arguments...) * share),
      ops::job::assign(gradient, ops::map(LossSlope<Formula>{formula}, arguments...) * share));
}

template <class Criterion>
TAUTNN_INLINE void evaluate_criterion(const Criterion& criterion, const auto& pass, auto prediction,
                                      auto target, auto loss, auto gradient) {
  if constexpr (IsElementwise<Criterion>) {
    write_mean(criterion, pass, loss, gradient, prediction, target);
  } else {
    criterion.evaluate(pass, prediction, target, loss, gradient);
  }
}

/// The position of the first value outside [0, 1], or `size`. A NaN is left to the loss.
template <class T>
TAUTNN_INLINE std::size_t find_improbable(const T* values, std::size_t size) {
  std::size_t i = 0;
  while (i < size && !(values[i] < 0 || values[i] > 1)) ++i;
  return i;
}

/// Whether the options suit predictions of this width. Reports if not.
template <class Criterion>
TAUTNN_INLINE bool check_options([[maybe_unused]] const Criterion& criterion,
                                 [[maybe_unused]] std::size_t columns,
                                 [[maybe_unused]] MisuseHandler report) {
  if constexpr (requires {
                  { criterion.problem(columns) } -> std::same_as<const char*>;
                }) {
    if (const char* problem = criterion.problem(columns)) {
      report(misuse(problem, loss_name<Criterion>, columns));
      return false;
    }
  }
  return true;
}

/// Whether the options, predictions and targets, on the host, suit the criterion. Reports if not.
template <bool CheckPredictions = true, class Criterion, class T>
TAUTNN_INLINE bool check_loss_arguments(const Criterion& criterion,
                                        [[maybe_unused]] const T* predictions,
                                        [[maybe_unused]] const T* targets, std::size_t rows,
                                        std::size_t columns, MisuseHandler report) {
  const auto refuse = [&](const char* format, auto... numbers) TAUTNN_LAMBDA {
    report(misuse(format, loss_name<Criterion>, numbers...));
    return false;
  };
  [[maybe_unused]] const std::size_t size = rows * columns;
  if (!check_options(criterion, columns, report)) return false;
  if constexpr (CheckPredictions && prediction_domain<Criterion> == Domain::probabilities) {
    if (const std::size_t i = find_improbable(predictions, size); i < size) {
      return refuse(
          "%s: the prediction in row %.0f is %g, not a probability; end the network with Sigmoid, "
          "or use binary_cross_entropy_with_logits",
          i / columns, predictions[i]);
    }
  }
  if constexpr (target_domain<Criterion> == Domain::probabilities) {
    if (const std::size_t i = find_improbable(targets, size); i < size) {
      return refuse("%s: the target in row %.0f is %g, but must be between 0 and 1", i / columns,
                    targets[i]);
    }
  }
  if constexpr (target_domain<Criterion> == Domain::class_indices) {
    for (std::size_t row = 0; row < rows; ++row) {
      const T index = targets[row];
      if (math::is_index(index, columns)) continue;
      const bool in_range = math::is_finite(index) && index >= 0 && index < static_cast<T>(columns);
      return refuse(in_range ? "%s: the class index in row %.0f is %g, not a whole number"
                             : "%s: the class index in row %.0f is %g, but there are %.0f classes, "
                               "numbered from 0",
                    row, index, columns);
    }
    if constexpr (requires { criterion.weight.problem(columns); }) {
      std::size_t row = 0;
      while (row < rows && criterion.weight(static_cast<std::size_t>(targets[row])) == 0) ++row;
      if (row == rows) return refuse("%s: every target has a weight of 0, so there is no mean");
    }
  }
  return true;
}

}  // namespace detail
}  // namespace tautnn
