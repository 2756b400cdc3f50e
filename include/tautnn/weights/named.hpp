// Reading and writing one tensor by its state_dict key, in PyTorch's order of elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tautnn/support/misuse.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The number of elements that users see: a counter's two stored parts are one.
TAUTNN_INLINE constexpr std::size_t element_count(const State& state) {
  return state.role == Role::counter ? 1 : state.size();
}

/// PyTorch added this tensor late, and leaves it as it is if a file lacks it.
TAUTNN_INLINE constexpr bool is_batch_count(const State& state) {
  return state.role == Role::counter && std::string_view{state.name} == "num_batches_tracked";
}

/// Element `position`, in PyTorch's order, of the tensor stored at `stored`.
template <class T>
double element_at(const State& state, const T* stored, std::size_t position) {
  if (state.role != Role::counter) return static_cast<double>(stored[state.stored_at(position)]);
  return static_cast<double>(stored[0]) * counter_base + static_cast<double>(stored[1]);
}

/// What is stored at `index`, for a tensor whose elements in PyTorch's order are `element(i)`.
template <class Element>
double stored_value(const State& state, const Element& element, std::size_t index) {
  if (state.role == Role::counter) {
    const auto count = static_cast<std::int64_t>(element(0));
    return static_cast<double>(index == 0 ? count / counter_base : count % counter_base);
  }
  return static_cast<double>(element(state.position_of(index)));
}

/// The index of the tensor `key`, if it has `size` elements. Otherwise reports, and gives `none`.
template <class Net>
std::size_t find_sized_tensor(std::string_view key, std::size_t size, auto report) {
  const std::size_t index = find_tensor<Net>(key);
  if (index == none) {
    const Text name = Text{} << key;
    report(misuse("the network has no tensor \"%s\"", name.characters));
    return none;
  }
  const std::size_t expected = element_count(layout<Net>.tensors[index].state);
  if (size == expected) return index;
  report(misuse("\"%s\" has %.0f values, but the call gives %.0f",
                tensor_keys<Net>[index].characters, expected, size));
  return none;
}

/// Copies the tensor that is stored at `stored`, on any back end, to `to`.
template <class Backend, class Pointer, class T>
void read_tensor(const State& state, Pointer stored, T* to) {
  Backend::read(stored, state.size(), [&](const T* host) {
    for (std::size_t i = 0; i < element_count(state); ++i)
      to[i] = static_cast<T>(element_at(state, host, i));
  });
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
