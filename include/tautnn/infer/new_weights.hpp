// Checking the tensors that a model is given, before any of them is written.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include "tautnn/infer/readiness.hpp"
#include "tautnn/weights/tensor_list.hpp"

namespace tautnn {

/// What `Model::try_set` gives: true if the weights were set, and otherwise why they were not.
class [[nodiscard]] SetResult {
 public:
  TAUTNN_INLINE explicit operator bool() const noexcept { return message_[0] == 0; }

  /// Empty after a success. It lasts as long as this object.
  TAUTNN_INLINE const char* message() const noexcept { return &message_[0]; }

  /// Makes this a failure.
  TAUTNN_INLINE void note(const Misuse& cause) noexcept {
    cause.describe(&message_[0], sizeof message_);
  }

 private:
  char message_[256] = {};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A reporter that keeps the message.
struct NoteIn {
  SetResult* result;
  TAUTNN_INLINE void operator()(const Misuse& cause) const noexcept { result->note(cause); }
};

/// A range of pairs of a key and its values, such as a `std::map` of `std::vector`s.
template <class Range, class T>
concept NamedTensors = requires(const Range& range) {
  std::string_view{std::begin(range)->first};
  std::span<const T>{std::begin(range)->second};
};

template <class T>
using NamedTensorList = std::initializer_list<std::pair<std::string_view, std::span<const T>>>;

/// The index of the tensor `key`, if it may hold `values`. Otherwise reports, and gives `none`.
template <class Net, class T>
std::size_t check_tensor(std::string_view key, std::span<const T> values, auto report) {
  const std::size_t index = find_sized_tensor<Net>(key, values.size(), report);
  const bool fits = index != none && check_values<Net>(index, values.data(), values.size(), report);
  return fits ? index : none;
}

/// Whether each of `tensors` fits and comes once, and with `whole` whether none is missing.
template <class Net, class T>
bool check_tensors(const auto& tensors, bool whole, NoteIn report) {
  std::array<bool, tensor_count<Net>> given{};
  for (const auto& [key, values] : tensors) {
    const std::size_t index = check_tensor<Net, T>(key, values, report);
    if (index == none) return false;
    if (!std::exchange(given[index], true)) continue;
    report(misuse("\"%s\" is given twice", tensor_keys<Net>[index].characters));
    return false;
  }
  for (std::size_t i = 0; whole && i != tensor_count<Net>; ++i) {
    const State& state = layout<Net>.tensors[i].state;
    if (given[i] || state.role == Role::derived || is_batch_count(state)) continue;
    report(misuse("\"%s\" is missing", tensor_keys<Net>[i].characters));
    return false;
  }
  return true;
}

/// Whether `values` fit all of `tensor_list<Net>`, one tensor after another.
template <class Net, class T>
bool check_listed(std::span<const T> values, NoteIn report) {
  if (values.size() != listed_count<Net>) {
    report(misuse("%s has %.0f values, but the call gives %.0f", "the network", listed_count<Net>,
                  values.size()));
    return false;
  }
  for (const ListedTensor& tensor : tensor_list<Net>) {
    if (check_tensor<Net>(tensor.key, values.subspan(tensor.offset, tensor.size), report) == none)
      return false;
  }
  return true;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
