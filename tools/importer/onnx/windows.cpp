// Convolution and pooling.
#include <algorithm>

#include "importer/graph/layers.hpp"
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

std::string auto_pad(Call& call) {
  return call.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

Dims sizes_of(Call& call, const char* name, std::size_t count, std::int64_t least) {
  Dims sizes = to_sizes(call.integers(name, Integers(count, least)), name, least);
  if (sizes.size() != count) fail("it has ", sizes.size(), " ", name, ", and needs ", count);
  return sizes;
}

Window window_of(Call& call, const Dims& taps) {
  const std::size_t count = taps.size();
  const Dims strides = sizes_of(call, "strides", count, 1),
             pads = sizes_of(call, "pads", 2 * count, 0),
             dilations = sizes_of(call, "dilations", count, 1);
  if (auto_pad(call) != "NOTSET" && pads != Dims(2 * count)) fail("it has both auto_pad and pads");
  if (count == 0 || call[0].rank() != count + 2 || index_of(taps, 0) != none)
    fail("a window of ", shape_text(taps), " does not fit an input of ", shape_text(call[0].shape));
  Window window;
  for (std::size_t a = 0; a < count; ++a) {
    window.push_back({taps[a], strides[a], dilations[a], pads[a], pads[a + count]});
    to_sizes({to_signed(window[a].reach())}, "window's reach");
  }
  return window;
}

Window with_auto_pad(Call& call, Window window) {
  const std::string mode = auto_pad(call);
  for (std::size_t a = 0; a < window.size() && mode.starts_with("SAME"); ++a)
    pad_to_same(window[a], call[0].shape[2 + a], mode == "SAME_UPPER");
  return window;
}

Dims taps_of(Call& call) {
  Dims taps = part_of(call.constant(1, "weight").shape, 2);
  if (call.has("kernel_shape") && sizes_of(call, "kernel_shape", taps.size(), 1) != taps)
    fail("its kernel_shape is not that of its weight");
  if (taps.size() > 2 && index_of(taps, 1) == none)
    fail("it has ", taps.size(), " axes of positions, and the limit is 2");
  return taps;
}

std::size_t groups_of(Call& call) { return to_sizes({call.integer("group", 1)}, "group", 1)[0]; }

Value with_bias(Call& call, const Value& y) {
  return call.has(2) ? y + per_channel(call[2], y) : y;
}

Value conv(Call& call) {
  const Window window = with_auto_pad(call, window_of(call, taps_of(call)));
  return with_bias(call, convolution(call[0], call[1], window, groups_of(call)));
}

Value conv_transpose(Call& call) {
  Window window = window_of(call, taps_of(call));
  const std::string mode = auto_pad(call);
  const Dims extra = sizes_of(call, "output_padding", window.size(), 0);
  const Dims given =
      call.has("output_shape") ? sizes_of(call, "output_shape", window.size(), 1) : Dims{};
  for (std::size_t a = 0; a < window.size(); ++a) {
    Slide& slide = window[a];
    slide.output_padding = extra[a];
    if (given.empty() && !mode.starts_with("SAME")) continue;
    const std::size_t spread = call[0].shape[2 + a] * slide.stride;
    const std::size_t wanted = (given.empty() ? spread : given[a]) + slide.stride;
    const std::size_t whole = spread + slide.reach() + extra[a];
    if (whole < wanted && given.empty())
      fail("runtimes differ on auto_pad with a window that is smaller than the stride");
    share_padding(slide, std::max(whole, wanted) - wanted, mode == "SAME_UPPER");
    slide.output_padding += std::max(whole, wanted) - whole;
  }
  return with_bias(call, transposed_convolution(call[0], call[1], window, groups_of(call)));
}

Value pooled(Call& call, bool is_max) {
  Pooling pooling{.is_max = is_max, .ceil_mode = call.flag("ceil_mode")};
  if (is_max)
    call.flag("storage_order");  // Only for the indices, which are refused.
  else
    pooling.counts_padding = call.flag("count_include_pad");
  const Window window = window_of(call, to_sizes(call.integers("kernel_shape"), "kernel_shape", 1));
  Value y = pool(call[0], with_auto_pad(call, window), pooling);
  if (pooling.ceil_mode && auto_pad(call) != "NOTSET") {
    pooling.ceil_mode = false;
    if (pool(call[0], with_auto_pad(call, window), pooling).shape != y.shape)
      fail("runtimes differ on auto_pad with ceil_mode");
  }
  return y;
}

}  // namespace

Operators window_operators() {
  return {
      {"AveragePool", [](Call& call) { return pooled(call, false); }},
      {"Conv", conv},
      {"ConvTranspose", conv_transpose},
      {"MaxPool", [](Call& call) { return pooled(call, true); }},
  };
}

}  // namespace tautnn::importer::onnx
