// A loss and its options as text, by which a checkpoint tells one run from another.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <iterator>
#include <string>
#include <type_traits>

#include "tautnn/batch/training.hpp"
#include "tautnn/report/spelling.hpp"
#include "tautnn/train/losses/class_weights.hpp"
#include "tautnn/weights/identity.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Spells the data members of a criterion: "{{1, 9}, 0.1}".
struct OptionSpeller {
  /// Of the predictions.
  std::size_t columns;
  /// False once a "?" stands for a pointer, a private member or the like.
  bool is_complete = true;

  template <class T>
  std::string operator()([[maybe_unused]] const T& option) {
    std::string list;
    [[maybe_unused]] const auto add = [&](const auto& part) {
      list.append(list.empty() ? "" : ", ").append((*this)(part));
    };
    if constexpr (std::is_arithmetic_v<T>) {
      return Digits(+option).string();
    } else if constexpr (std::is_enum_v<T>) {
      add(static_cast<std::underlying_type_t<T>>(option));
    } else if constexpr (std::is_same_v<T, LossOption>) {
      return (*this)(option.item());
    } else if constexpr (IsLayer<T>) {
      return "{}";
    } else if constexpr (std::is_same_v<T, ClassWeights>) {
      if (option.problem(columns) != nullptr) return unknown();
      for (std::size_t column = 0; column < columns; ++column) add(option(column));
    } else if constexpr (requires { std::begin(option) != std::end(option); }) {
      for (const auto& element : option) add(element);
    } else if constexpr (IsPlainStruct<T>) {
      unpack(member_addresses(option), [&](const auto*... members) { (add(*members), ...); });
    } else if constexpr (!std::is_empty_v<T>) {
      return unknown();
    }
    return text("{", list, "}");
  }

  std::string unknown() {
    is_complete = false;
    return "?";
  }
};

/// The loss on fixed batches of several scales, which shows options that cannot be read.
template <class T, class Criterion>
std::string sample_losses(const LossFunction<Criterion>& loss, std::size_t columns) {
  constexpr bool takes_indices = target_domain<Criterion> == Domain::class_indices;
  const std::size_t rows = std::clamp<std::size_t>(columns, 256, 1024);
  Tensor<T> predictions(std::array{rows, columns});
  Tensor<T> targets(std::array{rows, takes_indices ? 1 : columns});
  const Random random{Seed{0}};
  std::size_t position = 0;
  const auto fill = [&](Tensor<T>& values, Domain domain, double scale) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      // A scale of 0 stands for values from 0 to 1, which a loss with a logarithm needs.
      const double drawn = domain == Domain::probabilities || scale == 0
                               ? 0.5 + random.symmetric(position++, 0.499)
                               : random.symmetric(position++, scale);
      values.data()[i] =
          domain == Domain::class_indices ? static_cast<T>(i % columns) : static_cast<T>(drawn);
    }
  };
  std::string losses;
  for (const double scale : {0.0, 1e-2, 1.0, 1e2, 1e4}) {
    fill(predictions, prediction_domain<Criterion>, scale);
    fill(targets, target_domain<Criterion>, scale);
    try {
      const auto value = static_cast<double>(loss(predictions, targets).item());
      losses += text(" ", Digits(value, std::chars_format::general, 6).view());
    } catch (const Error&) {
      losses += " none";
    }
  }
  return losses;
}

template <class T, class Backend, class Criterion>
std::string loss_text(const LossFunction<Criterion>& loss, std::size_t columns) {
  OptionSpeller spell{columns};
  std::string all = text(identity<Criterion, AsType>, spell(loss.criterion));
  // The options of our own and of traced losses can all be read, and a device's may point to its
  // memory.
  if constexpr (!is_built_in<Criterion> && !IsTraced<Criterion> && on_host<Backend>) {
    if (!spell.is_complete || !written_identity<Criterion, AsType>.is_complete) {
      all += " giving" + sample_losses<T>(loss, columns);
    }
  }
  return one_line(all);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
