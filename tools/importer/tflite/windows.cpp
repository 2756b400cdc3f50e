// The operators with weights or windows. Images are [samples, height, width, channels].
#include <algorithm>
#include <cmath>

#include "importer/graph/layers.hpp"
#include "importer/graph/quantization.hpp"
#include "importer/tflite/operators.hpp"

namespace tautnn::importer::tflite {
namespace {

Value channels_first(const Value& x) { return permute(x, {0, 3, 1, 2}); }
Value channels_last(const Value& x) { return permute(x, {0, 2, 3, 1}); }

/// Adds input `index` along the last axis of `y`, the product of `x` with the rows of `weight`.
Value with_bias(Call& call, std::size_t index, const Value& y, const Value& x,
                const Value& weight) {
  if (!call.has(index)) return y;
  Value bias = reshape(call[index], {y.shape.back()});
  if (bias.type == Type::whole && bias.is_constant()) {
    // Runtimes add these to the integer sums, whatever scales the file gives them.
    const auto grid = grid_of(x);
    Numbers steps = row_scales(weight);
    if (!grid || steps.empty()) fail("it has a bias of integers, but is not quantised");
    for (double& step : steps) step *= grid->scale;
    bias = dequantized(bias, vector_of(steps), 0.0);
  }
  bias.name = "bias";
  return y + bias;
}

/// With the padding that a convolution of `sizes` positions has.
Window window_of(Call& call, const Dims& taps, const Dims& sizes) {
  const bool is_valid = call.flag("valid");
  Window window;
  for (const std::string axis : {"_h", "_w"}) {
    const Dims numbers = to_sizes({to_signed(taps[window.size()]), call.integer("stride" + axis, 0),
                                   call.integer("dilation" + axis, 1)},
                                  "window, stride or dilation", 1);
    Slide slide{numbers[0], numbers[1], numbers[2]};
    to_sizes({to_signed(slide.reach())}, "window's reach");
    if (!is_valid) pad_to_same(slide, sizes[window.size()], true);
    window.push_back(slide);
  }
  return window;
}

/// `rows` is [out, height, width, in / groups].
Value convolved(Call& call, const Value& rows) {
  const Value x = channels_first(call[0]), weight = channels_first(rows);
  if (weight.size() == 0 || x.shape[1] < weight.shape[1]) fail("its weight does not fit its input");
  const Window window = window_of(call, part_of(weight.shape, 2), part_of(x.shape, 2));
  // Each sample's bias and rounding must follow its own layer.
  return for_each_sample(x.shape[0], [&](std::size_t sample) -> Values {
    const Value y =
        convolution(slice(x, 0, sample, 1), weight, window, x.shape[1] / weight.shape[1]);
    return {finished(call, with_bias(call, 2, channels_last(y), x, weight))};
  })[0];
}

Value transposed(Call& call) {
  const Dims shape = to_sizes(call.integers(0, "shape"), "size", 1);
  const Value x = channels_first(call[2]), weight = channels_first(call.constant(1, "weight"));
  if (shape.size() != 4 || x.size() == 0) fail("its input or its result is no batch of images");
  Window window = window_of(call, part_of(weight.shape, 2), part_of(shape, 1));
  for (std::size_t a = 0; a < window.size(); ++a) {
    Slide& slide = window[a];
    const std::size_t whole = (x.shape[2 + a] - 1) * slide.stride + slide.taps,
                      end = slide.before + shape[1 + a];
    slide.after = std::max(whole, end) - end;
    slide.output_padding = std::max(whole, end) - whole;
  }
  const Value y = transposed_convolution(x, transpose(weight, 0, 1), window, 1);
  return finished(call, with_bias(call, 3, channels_last(y), x, weight));
}

auto pooled(bool is_max) {
  return [is_max](Call& call) {
    const Dims taps = to_sizes({call.integer("taps_h", 0), call.integer("taps_w", 0)}, "window");
    const Value x = channels_first(call[0]);
    const Window window = window_of(call, taps, part_of(x.shape, 2));
    Value y = channels_last(pool(x, window, {.is_max = is_max}));
    // An int8 model averages bytes only if it rounds at once, before any activation.
    const std::optional<Coding>& coding = call.result().coding;
    if (!is_max && coding && call.has("activation")) y = fake_quantize(y, coding->grid);
    return finished(call, y);
  };
}

Value fully_connected(Call& call) {
  call.require("weights_format", 0);
  const bool keeps_axes = call.flag("keepdims");
  const Value &x = call[0], &weight = call[1];
  if (weight.rank() != 2 || weight.size() == 0) fail("its weight is no matrix");
  const std::size_t in = weight.shape[1];
  const Value y = matmul(keeps_axes ? x : reshape(x, {x.size() / in, in}), transpose(weight, 0, 1));
  return finished(call, with_bias(call, 2, y, x, weight));
}

Value batch_matmul(Call& call) {
  const auto operand = [&](std::size_t input, const char* turns) {
    const Value& x = call[input];
    const std::size_t rows = axis_in(-2, x.rank());
    return call.flag(turns) ? transpose(x, rows, rows + 1) : x;
  };
  const Value left = operand(0, "transposes_left");
  return matmul(left, operand(1, "transposes_right"));
}

/// In floats, as TFLite has it: the last bit can decide which position is the nearest.
Numbers places_of(Call& call, std::size_t in, std::size_t out, bool interpolates) {
  const bool aligns = call.flag("align_corners");
  const float half = call.flag("half_pixel") ? 0.5F : 0;
  const std::size_t less = aligns && out > 1 ? 1 : 0;
  const float scale = static_cast<float>(in - less) / static_cast<float>(out - less);
  Numbers places(out);
  for (std::size_t i = 0; i < out; ++i) {
    const float at = (static_cast<float>(i) + half) * scale;
    const float place = interpolates ? at - half : aligns ? std::round(at) : std::floor(at);
    places[i] = std::clamp<double>(place, 0, static_cast<double>(in - 1));
  }
  return places;
}

/// TFLite interpolates int8s with a step that is rounded to 1/1024, so its places drift.
Numbers int8_places_of(Call& call, std::size_t in, std::size_t out) {
  const std::size_t less = call.flag("align_corners") && out > 1 ? 1 : 0;
  const std::size_t step = (1024 * (in - less) + (out - less) / 2) / (out - less);
  const std::int64_t start = call.flag("half_pixel") ? to_signed(step / 2) - 512 : 0;
  Numbers places(out);
  for (std::size_t i = 0; i < out; ++i) {
    const double place = static_cast<double>(start + to_signed(i * step)) / 1024;
    places[i] = std::clamp<double>(place, 0, static_cast<double>(in - 1));
  }
  return places;
}

auto resized(bool interpolates) {
  return [interpolates](Call& call) {
    const Dims sizes = to_sizes(call.integers(1, "size"), "size", 1);
    const Value x = channels_first(call[0]);
    if (sizes.size() != 2 || x.size() == 0) fail("it needs an image, a height and a width");
    const std::optional<Coding>& coding = call.result().coding;
    const auto places = [&](std::size_t a) {
      return interpolates && coding && !coding->is_unsigned
                 ? int8_places_of(call, x.shape[2 + a], sizes[a])
                 : places_of(call, x.shape[2 + a], sizes[a], interpolates);
    };
    return channels_last(resize(x,
                                {*positions_up_to(x.shape[0]).numbers,
                                 *positions_up_to(x.shape[1]).numbers, places(0), places(1)},
                                interpolates));
  };
}

}  // namespace

Operators window_operators() {
  return {
      {"AVERAGE_POOL_2D", pooled(false)},
      {"BATCH_MATMUL", batch_matmul},
      {"CONV_2D", [](Call& call) { return convolved(call, call.constant(1, "weight")); }},
      {"DEPTH_TO_SPACE",
       [](Call& call) {
         const std::size_t block = to_sizes({call.integer("blocksize")}, "blocksize", 1)[0];
         return channels_last(depth_to_space(channels_first(call[0]), block, true));
       }},
      {"DEPTHWISE_CONV_2D",
       [](Call& call) {
         return convolved(call, permute(call.constant(1, "weight"), {3, 1, 2, 0}));
       }},
      {"FULLY_CONNECTED", fully_connected},
      {"MAX_POOL_2D", pooled(true)},
      {"RESIZE_BILINEAR", resized(true)},
      {"RESIZE_NEAREST_NEIGHBOR", resized(false)},
      {"TRANSPOSE_CONV", transposed},
  };
}

}  // namespace tautnn::importer::tflite
