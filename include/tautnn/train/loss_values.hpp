// What calling a loss gives, and the arithmetic on it.
#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>

#include "tautnn/infer/frame.hpp"
#include "tautnn/math/lanes.hpp"

namespace tautnn::detail {

template <class L>
concept IsLoss = requires(const L& loss) {
  loss.item();
  { loss.scaled(1.0) } -> std::same_as<L>;
};

}  // namespace tautnn::detail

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

}  // namespace tautnn::inline TAUTNN_TARGET

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The type of a run's losses: a number, or a device's promise of one.
template <class Run>
struct LossOf {
  using type = Loss<typename Run::T>;
};

template <class Run>
  requires(!on_host<typename Run::Backend>)
struct LossOf<Run> {
  using type = typename decltype(Run::device)::Value;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// The loss of `trainer.forward(x)`. Its `item()` stays valid for good.
template <class TicketType>
class TrainingLoss : public detail::LossOf<typename TicketType::Run>::type {
  using T = typename TicketType::Run::T;
  using Value = typename detail::LossOf<typename TicketType::Run>::type;

 public:
  TrainingLoss(const Value& value, TicketType ticket, std::uint64_t number, T scale = 1) noexcept
      : Value(value), ticket_(ticket), number_(number), scale_(scale) {}

  /// Adds this loss's gradients to the trainer's: once, and before its next forward() or step().
  void backward() const {
    if (auto* const run = ticket_.run_for("backward()"))
      run->template backward<typename TicketType::Engine>(number_, scale_);
  }

  TrainingLoss scaled(double factor) const noexcept {
    return {Value::scaled(factor), ticket_, number_, scale_ * static_cast<T>(factor)};
  }

 private:
  TicketType ticket_;
  std::uint64_t number_;
  T scale_;
};

/// `first + second`. Each term takes a backward pass of its own.
template <class First, class Second>
class LossSum {
 public:
  LossSum(const First& first, const Second& second) noexcept : first_(first), second_(second) {}

  auto item() const { return first_.item() + second_.item(); }

  void backward() const {
    first_.backward();
    second_.backward();
  }

  LossSum scaled(double factor) const noexcept {
    return {first_.scaled(factor), second_.scaled(factor)};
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

// The number's type is deduced too. Otherwise clang, meeting `2 * object`, would declare an
// operator on two numbers before it looked at the constraint.

template <detail::IsLoss L, std::convertible_to<double> Number>
L operator*(const L& loss, Number factor) noexcept {
  return loss.scaled(static_cast<double>(factor));
}

template <std::convertible_to<double> Number, detail::IsLoss L>
L operator*(Number factor, const L& loss) noexcept {
  return loss * factor;
}

template <detail::IsLoss L, std::convertible_to<double> Number>
L operator/(const L& loss, Number divisor) noexcept {
  return loss * (1 / static_cast<double>(divisor));
}

/// Prints `loss.item()`.
template <class Traits, detail::IsLoss L>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const L& loss) {
  return out << loss.item();
}

}  // namespace tautnn::inline TAUTNN_TARGET
