// The base of element-wise activations.
#pragma once

#include "tautnn/graph/map.hpp"

namespace tautnn {

/// An activation derives from `Activation<itself>` and gives `value(x)`, as a static TAUTNN_FN
/// template written in the functions of `math`. Its slope is derived from that, unless it also
/// gives `slope(x)` or `slope_from_output(y)`. With the last, training can fuse it into the layer
/// before.
template <class Self>
struct Activation : Layer<Self>, detail::MapTag {
  static constexpr bool fuses = true;
  static constexpr Order order = Order::any;
  /// Says that the formulas are a few instructions, which kernels may then unroll.
  static constexpr bool cheap = false;
};

}  // namespace tautnn
