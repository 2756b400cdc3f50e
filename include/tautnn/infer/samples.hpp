// A network's inputs and outputs as flat arrays and spans, and the checks on those.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tautnn/engines/cpu.hpp"
#include "tautnn/infer/frame.hpp"
#include "tautnn/infer/indices.hpp"
#include "tautnn/support/misuse.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Net>
using InputNumbers = std::make_index_sequence<input_count<Net>>;
template <class Net>
using OutputNumbers = std::make_index_sequence<output_count<Net>>;

template <class T, std::size_t>
struct EachOf {
  using type = T;
};

/// `T`, once for each number of a pack. nvcc would lose the pack in a plain alias of `T`.
template <class T, std::size_t Number>
using Each = typename EachOf<T, Number>::type;

/// One sample of an input or output, flattened in row-major order.
template <class Net, class T, std::size_t K>
using InputArray = std::array<T, InputShape<Net, K>::size>;
template <class Net, class T, std::size_t J>
using OutputArray = std::array<T, OutputShape<Net, J>::size>;

template <bool AsTuple, class... Items>
struct Bundle {
  using type = std::tuple<Items...>;
};
template <class Item>
struct Bundle<false, Item> {
  using type = Item;
};

/// What a call gives: a std::tuple of the `Items` if forward() does, and else the one item.
template <class Net, class... Items>
using Returned = typename Bundle<returns_tuple<Net>, Items...>::type;

template <class Net, std::size_t J, class All>
TAUTNN_INLINE constexpr auto& output_in(All& outputs) {
  if constexpr (returns_tuple<Net>)
    return std::get<J>(outputs);
  else
    return outputs;
}

/// Where consecutive samples of each input and each output start, on the host.
template <class Net, class T, class = InputNumbers<Net>, class = OutputNumbers<Net>>
struct SampleAddresses;

template <class Net, class T, std::size_t... K, std::size_t... J>
struct SampleAddresses<Net, T, std::index_sequence<K...>, std::index_sequence<J...>> {
  const T* inputs[sizeof...(K)];
  T* outputs[sizeof...(J)];

  TAUTNN_INLINE constexpr SampleAddresses of_sample(std::size_t i) const {
    return {{inputs[K] + i * InputShape<Net, K>::size...},
            {outputs[J] + i * OutputShape<Net, J>::size...}};
  }

  /// Whether an Embedding can look up these samples. Reports if not.
  TAUTNN_INLINE constexpr bool has_sound_indices(std::size_t samples) const {
    return (
        check_indices<Net, K>(inputs[K], samples * InputShape<Net, K>::size, call_misuse_handler) &&
        ...);
  }

  /// The frame of the first sample.
  template <class Weights>
  TAUTNN_INLINE constexpr auto frame(Weights weights, T* scratch, T* state = nullptr,
                                     std::size_t position = 0) const {
    return Frame<Net, Cpu, T, Index<1>, Weights>{.rows = {},
                                                 .pitch = {},
                                                 .weights = weights,
                                                 .inputs = {inputs[K]...},
                                                 .outputs = {outputs[J]...},
                                                 .scratch = scratch,
                                                 .state = state,
                                                 .position = position};
  }
};

template <class A, class B>
constexpr bool share_memory(std::span<A> a, std::span<B> b) noexcept {
  const auto a_at = reinterpret_cast<std::uintptr_t>(a.data()),
             b_at = reinterpret_cast<std::uintptr_t>(b.data());
  return a_at < b_at + b.size_bytes() && b_at < a_at + a.size_bytes();
}

/// The caller's spans: any number of samples for each input, and room for each output.
template <class Net, class T, class = InputNumbers<Net>, class = OutputNumbers<Net>>
struct CallersSpans;

template <class Net, class T, std::size_t... K, std::size_t... J>
struct CallersSpans<Net, T, std::index_sequence<K...>, std::index_sequence<J...>> {
  std::span<const T> inputs[sizeof...(K)];
  std::span<T> outputs[sizeof...(J)];

  TAUTNN_INLINE constexpr SampleAddresses<Net, T> addresses() const {
    return {{inputs[K].data()...}, {outputs[J].data()...}};
  }

  TAUTNN_INLINE bool are_empty() const {
    return (inputs[K].empty() && ...) && (outputs[J].empty() && ...);
  }

  /// The number of samples, if they are sound and all spans hold that many. Otherwise reports, and
  /// gives 0. With `InPlace`, an output may start where an input of at least its size does.
  template <bool InPlace = false>
  TAUTNN_INLINE constexpr std::size_t count_samples() const noexcept {
    const std::size_t rows = inputs[0].size() / InputShape<Net>::size;
    const bool sound =
        have_rows(rows) && (is_apart<InPlace, J>() && ...) && addresses().has_sound_indices(rows);
    return sound ? rows : 0;
  }

 private:
  TAUTNN_INLINE constexpr bool have_rows(std::size_t rows) const {
    if constexpr (sizeof...(K) + sizeof...(J) == 2) {
      constexpr std::size_t in = InputShape<Net>::size, out = OutputShape<Net>::size;
      if (rows > 0 && inputs[0].size() == rows * in && outputs[0].size() == rows * out) return true;
      call_misuse_handler(misuse(
          "%s expects spans of [rows, %.0f] and [rows, %.0f] values, but they hold %.0f and %.0f",
          "the network", in, out, inputs[0].size(), outputs[0].size()));
      return false;
    } else {
      const auto holds = [rows](const char* side, std::size_t number, std::size_t size,
                                std::size_t width) {
        if (rows > 0 && size == rows * width) return true;
        call_misuse_handler(
            misuse("the span of %s %.0f should hold [%.0f, %.0f] values, but holds %.0f", side,
                   number, rows > 0 ? rows : 1, width, size));
        return false;
      };
      return (holds("input", K, inputs[K].size(), InputShape<Net, K>::size) && ...) &&
             (holds("output", J, outputs[J].size(), OutputShape<Net, J>::size) && ...);
    }
  }

  template <bool InPlace, std::size_t Output>
  TAUTNN_INLINE constexpr bool is_apart() const {
    const std::span<T> y = outputs[Output];
    const auto spoils = [y](std::span<const T> x) TAUTNN_LAMBDA {
      return share_memory(x, y) && !(InPlace && y.data() == x.data() && y.size() <= x.size());
    };
    if ((spoils(inputs[K]) || ...)) {
      call_misuse_handler(misuse("%s cannot write its output over its input", "the network"));
      return false;
    }
    if (((J != Output && share_memory(outputs[J], y)) || ...)) {
      call_misuse_handler(misuse("%s cannot write one output over another", "the network"));
      return false;
    }
    return true;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
