// Rounding to the 256 values of an int8, in floating point.
#pragma once

#include "tautnn/graph/number.hpp"
#include "tautnn/math/special.hpp"
#include "tautnn/ops/activation.hpp"

namespace tautnn {

/// The nearest of `Scale` (q - `ZeroPoint`), for q from -128 to 127, with ties to even:
/// `torch.fake_quantize_per_tensor_affine(x, scale, zero_point, -128, 127)`. The gradient passes
/// straight through inside that range. In an int8 model it fixes the value's Quantization.
template <Number Scale, int ZeroPoint>
struct FakeQuantize : Activation<FakeQuantize<Scale, ZeroPoint>> {
  static_assert(Scale.value() >= 0x1p-126 && Scale.value() <= 0x1p60,
                "tautnn: fake_quantize needs a scale from 2^-126 to 2^60");
  static_assert(ZeroPoint >= -128 && ZeroPoint <= 127,
                "tautnn: fake_quantize needs a zero point from -128 to 127");
  static constexpr float scale = static_cast<float>(Scale.value());
  static constexpr int zero_point = ZeroPoint;
  static constexpr auto label() { return layer_label("FakeQuantize", Scale.value(), zero_point); }

  template <class V>
  static TAUTNN_FN V value(V x) {
    const V steps = math::clamp(nearest(x), math::constant<V>(-128 - ZeroPoint),
                                math::constant<V>(127 - ZeroPoint));
    return math::passing_nan(x, steps * math::constant<V>(scale));
  }

  template <class V>
  static TAUTNN_FN V slope(V x) {
    const V steps = nearest(x);
    return math::select(steps < math::constant<V>(-128 - ZeroPoint), V(0),
                        math::select(steps > math::constant<V>(127 - ZeroPoint), V(0), V(1)));
  }

 private:
  static constexpr float inverse_scale = 1 / scale;

  /// x in whole steps. Far outside the range it is merely outside.
  template <class V>
  static TAUTNN_FN V nearest(V x) {
    const V limit = math::constant<V>(300 * double{scale}), half = math::constant<V>(0.5);
    const V steps = math::clamp(x, -limit, limit) * math::constant<V>(inverse_scale);
    const V below = math::floor(steps), middle = below + half;
    const V even = math::floor((below + V(1)) * half) * V(2);
    return math::select(steps < middle, below, math::select(steps > middle, below + V(1), even));
  }
};

/// `fake_quantize<1 / 255.0, -128>(image)`, for a class model's forward().
template <Number Scale, int ZeroPoint, class S>
constexpr auto fake_quantize(Value<S> x) {
  return FakeQuantize<Scale, ZeroPoint>{}(x);
}

}  // namespace tautnn
