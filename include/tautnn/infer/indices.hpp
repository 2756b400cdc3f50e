// The check on the inputs that an Embedding looks up.
#pragma once

#include <cstddef>

#include "tautnn/graph/plan.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/support/misuse.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Where an element of a value comes from. `input` is `none` if the network computes it.
struct Origin {
  std::size_t input = none, position = 0;
};

/// Follows element `position` of value `Id` back through slices and changes of shape.
template <class Net, std::size_t Id>
TAUTNN_INLINE constexpr Origin origin_of([[maybe_unused]] std::size_t position) {
  constexpr const Step& step = plan<Net>.steps[Id];
  using L = typename CallAt<Net, Id>::Layer;
  if constexpr (step.kind == Kind::input)
    return {Index<step.index>{}, position};
  else if constexpr (step.kind == Kind::composite)
    return origin_of<Net, step.index>(position);
  else if constexpr (step.idle == Idle::always)
    return origin_of<Net, step.operands[0]>(position);
  else if constexpr (IsBuiltIn<L> && requires { L::source_of(position); })
    return origin_of<Net, step.operands[0]>(L::source_of(position));
  else
    return {};
}

template <class Net>
inline constexpr bool has_embedding = [] {
  for (const Step& step : plan<Net>.steps) {
    if (step.live && step.index_limit > 0) return true;
  }
  return false;
}();

/// Calls `visit(position, limit)` for each element of a sample of input `K` that is looked up in a
/// table of `limit` rows.
template <class Net, std::size_t K, class Visit>
TAUTNN_INLINE constexpr void for_each_index([[maybe_unused]] const Visit& visit) {
  unroll<has_embedding<Net> ? plan<Net>.size : 0>([&](auto i) TAUTNN_LAMBDA {
    if constexpr (plan<Net>.steps[i].live && plan<Net>.steps[i].index_limit > 0) {
      constexpr std::size_t indices = plan<Net>.steps[i].operands[0],
                            limit = plan<Net>.steps[i].index_limit;
      constexpr std::size_t count = CallAt<Net, i>::template Input<0>::size;
      if constexpr (origin_of<Net, indices>(0).input == K) {
        for (std::size_t j = 0; j < count; ++j) visit(origin_of<Net, indices>(j).position, limit);
      }
    }
  });
}

template <class Net, std::size_t K>
constexpr std::size_t smallest_table() {
  std::size_t smallest = none;
  for_each_index<Net, K>([&](std::size_t, std::size_t limit) {
    if (limit < smallest) smallest = limit;
  });
  return smallest;
}

/// The rows of the smallest table that looks up any of input `K`, or `none`.
template <class Net, std::size_t K = 0>
inline constexpr std::size_t index_limit = smallest_table<Net, K>();

/// Whether these whole samples of input `K`, on the host, can be looked up. Reports the first that
/// cannot, counting from `first`. For any other network it is true, and costs nothing.
template <class Net, std::size_t K = 0, class Pointer>
TAUTNN_INLINE constexpr bool check_indices([[maybe_unused]] Pointer inputs,
                                           [[maybe_unused]] std::size_t size,
                                           [[maybe_unused]] MisuseHandler report,
                                           [[maybe_unused]] std::size_t first = 0) {
  if constexpr (index_limit<Net, K> != none) {
    for (std::size_t sample = 0; sample < size; sample += InputShape<Net, K>::size) {
      std::size_t wrong = none, its_limit = 0;
      for_each_index<Net, K>([&](std::size_t position, std::size_t limit) TAUTNN_LAMBDA {
        if (math::is_index(inputs[sample + position], limit) || sample + position > wrong) return;
        wrong = sample + position;
        its_limit = limit;
      });
      if (wrong == none) continue;
      report(misuse("%s: input %.0f is %g, but must be a whole number from 0 to %.0f", "Embedding",
                    first + wrong, inputs[wrong], its_limit - 1));
      return false;
    }
  }
  return true;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
