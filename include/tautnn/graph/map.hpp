// Element-wise ops. Each gives `value(x...)` for one element, and the engine does the rest.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/graph/layer.hpp"
#include "tautnn/math/dual.hpp"

namespace tautnn::detail {

/// The base of our own. A `linear` one has slopes that do not depend on its operands.
template <class Self>
struct Map : BuiltIn<Self>, MapTag {
  static constexpr bool fuses = true, cheap = true;
  static constexpr Order order = Order::any;
};

/// Brings a value to the memory of an output.
struct Copy : Map<Copy> {
  static constexpr bool only_moves = true, linear = true;

  template <class V>
  static TAUTNN_FN V value(V x) {
    return x;
  }
};

/// Map `M` as the function of a formula.
template <class M>
struct MapValue {
  static constexpr bool cheap = M::cheap;

  template <class V, class... More>
  TAUTNN_CALLS_USER V operator()(V x, More... more) const {
    return M::value(x, more...);
  }
};

/// A gradient times the slope of `M` along operand `K`. It takes the operands, or the result if
/// the map can work from that.
template <class M, std::size_t K = 0>
struct MapGradient {
  static constexpr bool cheap = M::cheap;

  template <class V, class... At>
  TAUTNN_CALLS_USER V operator()(V gradient, At... at) const {
    if constexpr (SlopeFromOutput<M>) {
      return gradient * M::slope_from_output(at...);
    } else if constexpr (requires { M::slope(at...); }) {
      return gradient * M::slope(at...);
    } else {
      return derived(std::index_sequence_for<At...>{}, gradient, at...);
    }
  }

 private:
  template <std::size_t... I, class V, class... At>
  static TAUTNN_FN V derived(std::index_sequence<I...>, V gradient, At... at) {
    return M::value(math::varying_if < I == K > (at, gradient)...).tangent;
  }
};

}  // namespace tautnn::detail
