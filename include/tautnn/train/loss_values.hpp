// What calling a loss gives, and the arithmetic on it.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <type_traits>
#include <utility>

#include "tautnn/math/lanes.hpp"
#include "tautnn/train/step.hpp"

namespace tautnn::detail {

template <class L>
concept IsLoss = requires(const L& loss) {
  loss.item();
  { loss.scaled(1.0) } -> std::same_as<L>;
};

template <class L>
concept GoesBackward = requires(const L& loss) { loss.backward(); };

}  // namespace tautnn::detail

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A gradient for each of `Outputs`, which lies in a slot of the trainer until it goes backward.
template <class PassHandle, std::size_t... Outputs>
struct WaitingGradient {
  using Handle = PassHandle;
  using Owner = typename Handle::Owner;

  Handle handle{};
  /// Among the losses of each output.
  std::array<std::uint64_t, sizeof...(Outputs)> numbers{};
  typename Owner::T factor = 1;

  /// Whether it may go backward. Reports if not.
  TAUTNN_INLINE bool check() const {
    const Owner* const owner = handle.owner_for("backward()");
    std::size_t i = 0;
    return owner != nullptr && (owner->check_loss(Outputs, numbers[i++]) && ...);
  }

  // The rest need a `check()` first.
  TAUTNN_INLINE Owner& owner() const { return *static_cast<Owner*>(handle.counter->owner); }

  TAUTNN_INLINE bool is_waiting() const {
    constexpr std::size_t outputs[] = {Outputs...};
    return owner().losses[outputs[0]].is_waiting(Owner::Slots::slot_of(numbers[0]));
  }

  TAUTNN_INLINE void move_to(typename Owner::Terms* terms) const {
    std::size_t i = 0;
    (move_to(terms, Outputs, Owner::Slots::slot_of(numbers[i++])), ...);
  }

  TAUTNN_INLINE void for_each_term(const auto& visit) const { visit(*this); }

 private:
  TAUTNN_INLINE void move_to(typename Owner::Terms* terms, std::size_t output,
                             std::size_t slot) const {
    terms[output].add(slot, factor);
    owner().losses[output].spend(slot);
  }
};

/// Runs one backward pass for each trainer that has terms in `sum`, or none if one is refused.
template <class Sum>
TAUTNN_INLINE void backward_of(const Sum& sum) {
  bool sound = true;
  sum.for_each_term([&](const auto& term) TAUTNN_LAMBDA { sound = sound && term.check(); });
  if (!sound) return;
  sum.for_each_term([&]<class First>(const First& first) TAUTNN_LAMBDA {
    if (!first.is_waiting()) return;
    typename First::Owner::Terms terms[First::Owner::outputs];
    sum.for_each_term([&]<class Term>(const Term& term) TAUTNN_LAMBDA {
      if constexpr (std::is_same_v<typename Term::Handle, typename First::Handle>) {
        if (term.handle.counter == first.handle.counter) term.move_to(&terms[0]);
      }
    });
    backward_pass<typename First::Handle::Engine>(first.owner().state, &terms[0]);
  });
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// The loss of plain predictions.
template <class T>
class Loss {
 public:
  explicit Loss(T value = math::not_a_number<T>) noexcept : value_(value) {}

  /// The loss as a number.
  T item() const noexcept { return value_; }
  Loss scaled(double factor) const noexcept { return Loss{value_ * static_cast<T>(factor)}; }

  // Compilers print the next line.
  void backward() const = delete;  // Only a loss of trainer.forward(x), as it is, goes backward.

 private:
  T value_;
};

/// The loss of `trainer.forward(x)`, or of some of its `Outputs`. Its `item()` stays valid for
/// good.
template <class Handle, std::size_t... Outputs>
class TrainingLoss : public Handle::Owner::Device::LossValue {
  using Item = typename Handle::Owner::Device::LossValue;
  using Gradient = detail::WaitingGradient<Handle, Outputs...>;

 public:
  /// The loss of a call that was refused.
  TrainingLoss() = default;
  TrainingLoss(const Item& value, const Gradient& gradient) noexcept
      : Item(value), gradient_(gradient) {}

  /// Adds this loss's gradients to the trainer's: once, and before its next forward() or step().
  void backward() const { detail::backward_of(gradient_); }

  TrainingLoss scaled(double factor) const noexcept {
    Gradient gradient = gradient_;
    gradient.factor *= static_cast<typename Handle::Owner::T>(factor);
    return {Item::scaled(factor), gradient};
  }

  TAUTNN_INLINE void for_each_term(const auto& visit) const { visit(gradient_); }

 private:
  Gradient gradient_{};
};

/// `first + second`. All terms of one trainer go backward in one pass.
template <class First, class Second>
class LossSum {
  static constexpr bool trains = detail::GoesBackward<First> && detail::GoesBackward<Second>;

 public:
  LossSum(First first, Second second) noexcept
      : first_(std::move(first)), second_(std::move(second)) {}

  auto item() const { return first_.item() + second_.item(); }

  void backward() const
    requires trains  // Each term must be a loss of trainer.forward(x), as it is.
  {
    detail::backward_of(*this);
  }

  LossSum scaled(double factor) const noexcept {
    return {first_.scaled(factor), second_.scaled(factor)};
  }

  TAUTNN_INLINE void for_each_term(const auto& visit) const {
    first_.for_each_term(visit);
    second_.for_each_term(visit);
  }

 private:
  First first_;
  Second second_;
};

// Arithmetic applies to a loss and its gradients alike, as when several batches make one step.

template <detail::IsLoss First, detail::IsLoss Second>
LossSum<First, Second> operator+(const First& first, const Second& second) noexcept {
  return {first, second};
}

template <detail::IsLoss L>
L operator-(const L& loss) noexcept {
  return loss.scaled(-1);
}

template <detail::IsLoss First, detail::IsLoss Second>
LossSum<First, Second> operator-(const First& first, const Second& second) noexcept {
  return {first, -second};
}

// The number's type is deduced too. Otherwise clang, meeting `2 * object`, would declare an
// operator on two numbers before it looked at the constraint.

template <detail::IsLoss L, std::convertible_to<double> Factor>
L operator*(const L& loss, Factor factor) noexcept {
  return loss.scaled(static_cast<double>(factor));
}

template <std::convertible_to<double> Factor, detail::IsLoss L>
L operator*(Factor factor, const L& loss) noexcept {
  return loss * factor;
}

template <detail::IsLoss L, std::convertible_to<double> Divisor>
L operator/(const L& loss, Divisor divisor) noexcept {
  return loss * (1 / static_cast<double>(divisor));
}

/// Prints `loss.item()`.
template <class Traits, detail::IsLoss L>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const L& loss) {
  return out << loss.item();
}

}  // namespace tautnn::inline TAUTNN_TARGET
