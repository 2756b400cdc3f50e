// Resize has many rules for where a new position lies. Each gives a list of places on each axis.
#include <algorithm>
#include <cmath>

#include "importer/graph/layers.hpp"
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

struct Rules {
  bool interpolates;
  std::string coordinates, rounding;
};

struct Axis {
  std::size_t in, out;
  float scale;
};

/// In floats, as ONNX Runtime has it: the last bit can decide which position is the nearest.
float place_of(std::size_t position, Axis axis, std::string_view coordinates) {
  const auto at = static_cast<float>(position), in = static_cast<float>(axis.in),
             out = static_cast<float>(axis.out);
  if (coordinates == "asymmetric") return at / axis.scale;
  if (coordinates == "tf_half_pixel_for_nn") return (at + 0.5F) / axis.scale;
  if (coordinates == "align_corners") return axis.out == 1 ? 0 : at * (in - 1) / (out - 1);
  if (coordinates == "pytorch_half_pixel" && axis.out == 1) return 0;
  const float shift =
      coordinates == "half_pixel_symmetric" ? in / 2 * (1 - out / (axis.scale * in)) : 0;
  return shift + (at + 0.5F) / axis.scale - 0.5F;
}

float rounded(float place, Axis axis, std::string_view rounding) {
  if (rounding == "round_prefer_floor") return std::ceil(place - 0.5F);
  if (rounding == "round_prefer_ceil") return std::floor(place + 0.5F);
  const bool goes_up = rounding == "ceil" || (rounding == "opset 10" && axis.scale < 1);
  return goes_up ? std::ceil(place) : std::floor(place);
}

Numbers places_of(Axis axis, const Rules& rules) {
  Numbers places(axis.out);
  for (std::size_t i = 0; i < axis.out; ++i) {
    const float place =
        axis.scale == 1 ? static_cast<float>(i) : place_of(i, axis, rules.coordinates);
    places[i] =
        std::clamp<double>(rules.interpolates ? place : rounded(place, axis, rules.rounding), 0,
                           static_cast<double>(axis.in - 1));
  }
  return places;
}

Rules rules_of(Call& call, bool is_upsample) {
  const bool interpolates = call.choice("mode", {"nearest", "linear"}) == "linear";
  if (is_upsample || call.opset() < 11) return {interpolates, "asymmetric", "opset 10"};
  call.require("antialias", 0);
  call.choice("keep_aspect_ratio_policy", {"stretch"});
  // These matter only to cubic weights, and to tf_crop_and_resize.
  call.real("cubic_coeff_a", 0);
  call.flag("exclude_outside");
  call.real("extrapolation_value", 0);
  call.pass_over(1);
  return {
      interpolates,
      call.choice("coordinate_transformation_mode",
                  {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                   "asymmetric", "tf_half_pixel_for_nn"}),
      call.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})};
}

std::vector<Axis> axes_of(Call& call, std::size_t scales_input, const Rules& rules) {
  const Dims& shape = call[0].shape;
  const auto numbers = [&](std::size_t input, const char* role) {
    return call.has(input) ? *call.constant(input, role).numbers : Numbers{};
  };
  const Numbers scales = call.has("scales")
                             ? call.attribute("scales", Attribute::Holds::reals).numbers
                             : numbers(scales_input, "scales");
  const Dims sizes = to_sizes(to_integers(numbers(3, "sizes")), "size", 1);
  const Dims named =
      call.has("axes") ? axes_in(call.integers("axes"), shape.size()) : counting(shape.size());
  if (scales.size() + sizes.size() != named.size() || (!scales.empty() && !sizes.empty()))
    fail("it needs either a scale or a size for each of ", named.size(), " axes");
  if (size_of(shape) == 0) fail("its input has no elements");

  std::vector<Axis> axes;
  for (const std::size_t size : shape) axes.push_back({size, size, 1});
  for (std::size_t i = 0; i < named.size(); ++i) {
    Axis& axis = axes[named[i]];
    const auto in = static_cast<float>(axis.in);
    axis.scale = sizes.empty() ? static_cast<float>(scales[i]) : static_cast<float>(sizes[i]) / in;
    axis.out = sizes.empty() ? to_sizes(to_integers({std::floor(in * axis.scale)}), "size", 1)[0]
                             : sizes[i];
    if (rules.coordinates == "align_corners" && sizes.empty() &&
        in * axis.scale != static_cast<float>(axis.out))
      fail("runtimes differ on align_corners with a scale that gives no whole size");
  }
  const auto keeps_size = [](Axis axis) { return axis.in == axis.out; };
  const auto keeps_places = [&](Axis axis) {
    return places_of(axis, rules) == *positions_up_to(axis.in).numbers;
  };
  if (std::all_of(axes.begin(), axes.end(), keeps_size) &&
      !std::all_of(axes.begin(), axes.end(), keeps_places))
    fail("runtimes differ on a scale that is not 1 and keeps the size");
  return axes;
}

Value resized(Call& call, bool is_upsample) {
  const Rules rules = rules_of(call, is_upsample);
  const std::vector<Axis> axes = axes_of(call, is_upsample || call.opset() < 11 ? 1 : 2, rules);
  std::vector<Numbers> places;
  places.reserve(axes.size());
  for (const Axis axis : axes) places.push_back(places_of(axis, rules));
  return resize(call[0], places, rules.interpolates);
}

}  // namespace

Operators resize_operators() {
  return {
      {"Resize", [](Call& call) { return resized(call, false); }},
      {"Upsample", [](Call& call) { return resized(call, true); }},
  };
}

}  // namespace tautnn::importer::onnx
