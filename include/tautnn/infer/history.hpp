// What a causal network remembers: how far back it looks, and where a stream keeps that.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/infer/blocks/plan.hpp"
#include "tautnn/ops/time.hpp"

namespace tautnn {

/// The `receptive_field` of a network with a recurrent layer.
inline constexpr std::size_t unbounded = detail::none;

namespace detail {

/// Whether a Stream can run `Net`. A compile error that names the layer if not.
template <class Net>
constexpr bool can_stream() {
  if constexpr (!is_sound<Net>) {
    return false;
  } else {
    constexpr std::size_t culprit = [] {
      std::size_t found = none;
      unroll<plan<Net>.size>([&](auto i) {
        if (found == none && !CallAt<Net, i>::Layer::causal) found = i;
      });
      return found;
    }();
    // Any other axis of a plain Shape is probably meant as time.
    constexpr std::size_t wide_input = [] {
      std::size_t found = none;
      unroll<InputShape<Net>::timed ? 0 : input_count<Net>>([&](auto k) {
        if (found == none && InputShape<Net, k>::rank > 1) found = k;
      });
      return found;
    }();
    if constexpr (culprit != none) {
      static_cast<void>(&fault::not_causal<typename CallAt<Net, culprit>::Layer>);
    } else if constexpr (wide_input != none) {
      static_cast<void>(&fault::not_causal<InputShape<Net, wide_input>>);
    }
    return culprit == none && wide_input == none;
  }
}

/// How many past steps of its input a layer keeps, in a ring. Any other state is `unbounded`.
template <class L>
inline constexpr std::size_t reach_of = unbounded;

template <std::size_t In, std::size_t Out, std::size_t Size, class... Options>
inline constexpr std::size_t reach_of<CausalConv1d<In, Out, Size, Options...>> =
    (Size - 1) * CausalConv1d<In, Out, Size, Options...>::dilation;

template <class S, std::size_t Steps>
inline constexpr std::size_t reach_of<Delay<S, Steps>> = Steps;

template <class Net>
constexpr std::size_t longest_reach() {
  if constexpr (!checked<Net> || !can_stream<Net>()) {
    return 1;
  } else {
    std::size_t fields[plan<Net>.size] = {}, longest = 1;
    unroll<plan<Net>.size>([&](auto i) {
      const Step& step = plan<Net>.steps[i];
      std::size_t field = step.kind == Kind::composite ? fields[step.index] : 1;
      for (std::size_t k = 0; k < step.operand_count; ++k)
        field = std::max(field, fields[step.operands[k]]);
      const std::size_t reach = step.carried > 0 ? reach_of<typename CallAt<Net, i>::Layer> : 0;
      fields[i] = field == unbounded || reach == unbounded ? unbounded : field + reach;
      if (step.live) longest = std::max(longest, fields[i]);
    });
    return longest;
  }
}

}  // namespace detail

/// How many steps of its inputs an output of a causal network depends on, the newest included.
template <class Net>
inline constexpr std::size_t receptive_field = detail::longest_reach<Net>();

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

/// One layer's state in a stream's memory: the last `steps` in a ring of `length`. Any state but
/// past inputs counts as a single step.
struct Kept {
  std::size_t offset = 0, channels = 0, steps = 0, length = 1;
  /// Whether it is a kernels::blocks::Ring. Otherwise the channels of a step lie side by side.
  bool in_rows = false;
};

template <class Net, std::size_t I>
constexpr Kept kept_by() {
  constexpr Step step = plan<Net>.steps[I];
  constexpr std::size_t reach = reach_of<typename CallAt<Net, I>::Layer>;
  if constexpr (step.kind != Kind::op || step.carried == 0 || !step.live) {
    return {};
  } else {
    constexpr std::size_t channels = CallAt<Net, I>::template Input<0>::size;
    using Mode = std::conditional_t<runs_in_blocks<Net>, InBlocks, OneSample<Net>>;
    constexpr std::size_t offset = schedule<Net, Mode>.nodes[I].carried;
    if constexpr (runs_in_blocks<Net>) {
      constexpr kernels::blocks::Ring ring = block_plan<Net>.nodes[I].ring;
      if (ring.length > 0) return {ring.offset, channels, reach, ring.length, true};
    }
    if (reach == unbounded) return {offset, step.carried, 1};
    return {offset, channels, reach, step.carried / channels};
  }
}

template <class Net>
inline constexpr auto kept = []<std::size_t... I>(std::index_sequence<I...>) {
  constexpr std::array<Kept, sizeof...(I)> all{kept_by<Net, I>()...};
  std::array<Kept, ((all[I].steps > 0) + ... + 0)> some{};
  std::copy_if(all.begin(), all.end(), some.begin(), [](Kept each) { return each.steps > 0; });
  return some;
}(std::make_index_sequence<is_sound<Net> ? plan<Net>.size : 0>{});

template <class Net>
inline constexpr std::size_t state_count = [] {
  std::size_t count = 0;
  for (const Kept& each : kept<Net>) count += each.steps * each.channels;
  return count;
}();

/// Calls `visit(place)` for each number of a stream's state, in the order that users see. At
/// position 0, none of them is in the part of a Ring that stands twice.
template <class Net>
void for_each_kept(std::uint64_t position, const auto& visit) {
  for (const Kept& each : kept<Net>) {
    const kernels::blocks::Ring ring{each.offset, each.length};
    for (std::size_t back = each.steps; back > 0; --back) {
      const std::size_t slot = ring.before(static_cast<std::size_t>(position % each.length), back);
      for (std::size_t c = 0; c < each.channels; ++c)
        visit(each.offset + (each.in_rows ? c * ring.stride() + slot : slot * each.channels + c));
    }
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// All that a Stream remembers, layer by layer in the order of forward().
template <class Net, class T = float>
using StreamState = std::array<T, detail::state_count<Net>>;

}  // namespace tautnn::inline TAUTNN_TARGET
