// The keys and shapes of a network's tensors, for reading and writing other formats.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "tautnn/graph/plan.hpp"
#include "tautnn/weights/named.hpp"

namespace tautnn {

/// One entry of PyTorch's `state_dict`.
struct ListedTensor {
  /// A zero follows it, so `key.data()` is a C string.
  std::string_view key{};
  Sizes shape{};
  /// The number of its elements, and of those of all tensors before it in the list.
  std::size_t size = 0, offset = 0;
  Role role = Role::parameter;
};

namespace detail {

/// The saved tensors' indices in the order of a `state_dict`: a module's own parameters, then its
/// own buffers, and then each of its submodules.
template <class Net>
struct ListOrder {
  std::array<std::size_t, tensor_count<Net>> indices{};
  std::size_t count = 0;

  constexpr ListOrder() { add_module(0, tensor_count<Net>, 0); }

 private:
  /// The length of the submodule's name and its dot that follow `prefix`, or 0.
  static constexpr std::size_t submodule_length(std::size_t tensor, std::size_t prefix) {
    const Text& key = tensor_keys<Net>[tensor];
    for (std::size_t i = prefix; i < key.size; ++i) {
      if (key.characters[i] == '.') return i + 1 - prefix;
    }
    return 0;
  }

  static constexpr bool start_alike(std::size_t a, std::size_t b, std::size_t length) {
    const Text &one = tensor_keys<Net>[a], &other = tensor_keys<Net>[b];
    while (length > 0 && one.characters[length - 1] == other.characters[length - 1]) --length;
    return length == 0;
  }

  /// The keys of the tensors from `first` to `end` have their first `prefix` characters in common.
  constexpr void add_module(std::size_t first, std::size_t end, std::size_t prefix) {
    for (const bool parameters : {true, false}) {
      for (std::size_t i = first; i < end; ++i) {
        const Role role = layout<Net>.tensors[i].state.role;
        const bool is_due = role != Role::derived && (role == Role::parameter) == parameters;
        if (is_due && submodule_length(i, prefix) == 0) indices[count++] = i;
      }
    }
    while (first < end) {
      const std::size_t length = submodule_length(first, prefix);
      std::size_t next = first + 1;
      if (length > 0) {
        while (next < end && start_alike(first, next, prefix + length)) ++next;
        add_module(first, next, prefix + length);
      }
      first = next;
    }
  }
};

template <class Net>
inline constexpr ListOrder<Net> list_order{};

}  // namespace detail

/// A `std::array` of what `state_dict()` has in PyTorch, in the same order:
///
///     for (const ListedTensor& tensor : tensor_list<Net>) std::puts(tensor.key.data());
template <class Net>
inline constexpr auto tensor_list = [] {
  static_cast<void>(&detail::find_tensor<Net>);  // It rejects keys that were cut short.
  std::array<ListedTensor, detail::checked<Net> ? detail::list_order<Net>.count : 0> list{};
  std::size_t position = 0, offset = 0;
  for (ListedTensor& listed : list) {
    const std::size_t index = detail::list_order<Net>.indices[position++];
    const State& state = detail::layout<Net>.tensors[index].state;
    listed = {detail::tensor_keys<Net>[index].view(), state.shape, detail::element_count(state),
              offset, state.role};
    offset += listed.size;
  }
  return list;
}();

/// The number of elements of all tensors in `tensor_list<Net>`.
template <class Net>
inline constexpr std::size_t listed_count =
    tensor_list<Net>.empty() ? 0 : tensor_list<Net>.back().offset + tensor_list<Net>.back().size;

}  // namespace tautnn
