#include "importer/graph/layers.hpp"

#include <algorithm>
#include <utility>

#include "importer/graph/tensor_names.hpp"

namespace tautnn::importer {
namespace {

/// A layer takes one sample, so it is called for each that a file has fixed.
constexpr std::size_t most_samples = 64;

Value add_layer(const Value& x, const Dims& order, Node node, const Dims& shape,
                const Dims& result_order) {
  Graph& graph = graph_for_layer(x);
  for (const auto& [name, tensor] : node.tensors) {
    if (!tensor.is_finite()) fail("its ", name, " holds a NaN or an infinity");
    if (tensor.numbers->empty()) fail("its ", name, " has no elements");
  }
  node.kind = Kind::layer;
  node.operands.insert(node.operands.begin(), arrange(graph, x, order));
  return add_result(graph, std::move(node), shape, result_order);
}

/// The channels, and the axes of the positions. Keras makes a Conv1d an image of height 1, so such
/// an axis is left out if the node lacks it and the window does nothing along it.
Dims image_order(const Value& x, const Window& window = {}) {
  Dims order = counting(x.rank() - 1, 1);
  for (std::size_t axis = 2; axis < x.rank() && order.size() > 2; ++axis) {
    const Slide slide = window.empty() ? Slide{} : window[axis - 2];
    const bool is_idle = slide.taps == 1 && slide.before + slide.after + slide.output_padding == 0;
    if (is_idle && x.shape[axis] == 1 && index_of(x.held, axis) == none) std::erase(order, axis);
  }
  return order;
}

/// `node` lacks the "1d" or "2d" of its name. `sizes` are the result's channels and positions.
Value image_layer(const Value& x, Node node, const Dims& sizes) {
  const Dims order = image_order(x, node.window);
  if (order.size() > 3) fail("it has ", order.size() - 1, " axes of positions, and the limit is 2");
  if (order.size() > 1 || node.name == "BatchNorm") node.name += order.size() == 3 ? "2d" : "1d";
  if (!node.window.empty()) {
    Window own;
    for (const std::size_t axis : part_of(order, 1)) own.push_back(node.window[axis - 2]);
    node.window = own;
    if (const auto weight = node.tensors.find("weight"); weight != node.tensors.end())
      weight->second.shape = picked(weight->second.shape, with_inserted(order, 0, 0));
  }
  return for_each_sample(x.shape[0], [&](std::size_t sample) -> Values {
    return {add_layer(slice(x, 0, sample, 1), order, node, with_inserted(sizes, 0, 1), order)};
  })[0];
}

Dims window_counts(const Value& x, const Window& window, bool ceil_mode = false) {
  Dims counts;
  for (const Slide& slide : window) {
    const std::size_t size = x.shape[2 + counts.size()];
    const std::size_t room = size + slide.before + slide.after + (ceil_mode ? slide.stride - 1 : 0);
    if (room < slide.reach()) fail("its window is larger than its input, ", shape_text(x.shape));
    const std::size_t last = (room - slide.reach()) / slide.stride;
    counts.push_back(ceil_mode && last * slide.stride >= size + slide.before ? last : last + 1);
  }
  return counts;
}

Node convolution_node(std::string name, std::size_t in, std::size_t out, const Tensor& weight,
                      const Window& window, std::size_t groups) {
  Node node{.name = std::move(name),
            .sizes = {to_signed(in), to_signed(out)},
            .options = {"NoBias"},
            .window = window,
            .tensors = {{"weight", weight}}};
  if (groups > 1) node.options.insert(node.options.begin(), text("Groups<", groups, ">"));
  return node;
}

[[noreturn]] void refuse_weight(const Value& x, const Tensor& weight, std::size_t groups) {
  fail("a weight of ", shape_text(weight.shape), " in ", groups,
       " groups does not fit an input of ", shape_text(x.shape));
}

/// The order of `x` without sizes of 1, but with its last axis last.
Dims row_order(const Value& x) {
  Dims order = order_with(x);
  std::erase_if(order,
                [&](std::size_t axis) { return axis + 1 == x.rank() || x.shape[axis] == 1; });
  return chained(order, {x.rank() - 1});
}

Value normalized(const Value& x, const Dims& axes, double eps, bool centred) {
  const Value centre = centred ? x - reduce("mean", x, axes, true) : x;
  return centre / map("sqrt", {reduce("mean", map("square", {centre}), axes, true) + eps});
}

bool are_constants(const Values& values) { return graph_of(values) == nullptr; }

}  // namespace

Values for_each_sample(std::size_t samples, const std::function<Values(std::size_t)>& results) {
  if (samples == 0 || samples > most_samples)
    fail("it has a batch of ", samples, ", and the limit is ", most_samples);
  std::vector<Values> parts;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const Values own = results(sample);
    parts.resize(own.size());
    for (std::size_t k = 0; k < own.size(); ++k) parts[k].push_back(own[k]);
  }
  Values all;
  for (const Values& each : parts) all.push_back(cat(each, 0));
  return all;
}

void pad_to_same(Slide& slide, std::size_t size, bool odd_one_last) {
  size = std::max<std::size_t>(size, 1);
  const std::size_t end = (size - 1) / slide.stride * slide.stride + slide.reach();
  share_padding(slide, std::max(end, size) - size, odd_one_last);
}

void share_padding(Slide& slide, std::size_t total, bool odd_one_last) {
  slide.before = odd_one_last ? total / 2 : total - total / 2;
  slide.after = total - slide.before;
}

Value linear(const Value& x, const Tensor& weight) {
  const Node node{.name = "Linear",
                  .sizes = {to_signed(weight.shape[1]), to_signed(weight.shape[0])},
                  .options = {"NoBias"},
                  .tensors = {{"weight", weight}}};
  const Dims order = row_order(x);
  return add_layer(x, order, node, with_replaced(x.shape, x.rank() - 1, weight.shape[0]), order);
}

Value embedding(const Value& indices, const Tensor& table) {
  const std::size_t count = table.shape[0], size = size_of(table.shape, 1);
  const Node node{.name = "Embedding",
                  .sizes = {to_signed(count), to_signed(size)},
                  .tensors = {{"weight", {{count, size}, table.numbers, table.name}}}};
  const Dims order = order_with(indices);
  const Value rows = add_layer(indices, order, node, chained(indices.shape, {size}),
                               chained(order, {indices.rank()}));
  return reshape(rows, chained(indices.shape, part_of(table.shape, 1)));
}

Value prelu(const Value& x, const Value& slope) {
  if (broadcast_shape(x.shape, slope.shape) != x.shape)
    fail("a slope of ", shape_text(slope.shape), " does not fit ", shape_text(x.shape));
  const std::size_t count = slope.size();
  const Dims order = order_with(x);
  const bool fits = count == 1 || with_rank(slope.shape, x.rank())[order.at(0)] == count;
  if (x.is_constant() || !slope.is_constant() || x.type != Type::real || !fits)
    return map("where", {map(">", {x, 0.0}), x, x * slope});
  const Node node{.name = "PReLU",
                  .sizes = {to_signed(count)},
                  .tensors = {{"weight", reshape(slope, {count})}}};
  return add_layer(x, order, node, x.shape, order);
}

Value per_channel(const Value& numbers, const Value& x) {
  if (x.rank() < 2 || numbers.shape != Dims{x.shape[1]})
    fail("a tensor of ", shape_text(numbers.shape),
         " does not have one number for each channel of ", shape_text(x.shape));
  return reshape(numbers, with_replaced(Dims(x.rank(), 1), 1, x.shape[1]));
}

Value convolution(const Value& x, const Tensor& weight, const Window& window, std::size_t groups) {
  const std::size_t in = x.shape[1], out = weight.shape[0];
  if (weight.shape[1] * groups != in || out % groups != 0) refuse_weight(x, weight, groups);
  // On one position it is a Linear, unless that would change the shape of a named module's weight,
  // or the rounding of an integer one's multiplier.
  const Dims counts = window_counts(x, window);
  const bool is_padded =
      std::any_of(window.begin(), window.end(), [](Slide slide) { return slide.before > 0; });
  if (x.size() == in && size_of(weight.shape) == in * out && size_of(counts) == 1 && !is_padded &&
      groups == 1 && module_of(weight.name).empty() && !weight.grid)
    return reshape(linear(reshape(x, {in}), reshape(weight, {out, in})), chained({1, out}, counts));
  return image_layer(x, convolution_node("Conv", in, out, weight, window, groups),
                     chained({out}, counts));
}

Value transposed_convolution(const Value& x, const Tensor& weight, const Window& window,
                             std::size_t groups) {
  const std::size_t in = x.shape[1], out = weight.shape[1] * groups;
  if (weight.shape[0] != in || in % groups != 0) refuse_weight(x, weight, groups);
  Dims sizes{out};
  for (const Slide& slide : window) {
    const std::size_t whole = x.shape[1 + sizes.size()] * slide.stride + slide.reach();
    const std::size_t cut = slide.stride + slide.before + slide.after;
    if (whole + slide.output_padding <= cut) fail("its padding leaves no output");
    if (slide.output_padding >= std::max(slide.stride, slide.dilation))
      fail("its output is padded by ", slide.output_padding, ", which is not less than its stride");
    sizes.push_back(whole + slide.output_padding - cut);
  }
  return image_layer(x, convolution_node("ConvTranspose", in, out, weight, window, groups), sizes);
}

Value pool(const Value& x, const Window& window, Pooling pooling) {
  Node node{.name = pooling.is_max ? "MaxPool" : "AvgPool", .window = window};
  bool is_padded = false;
  for (const Slide& slide : window) {
    if (std::max(slide.before, slide.after) >= slide.reach())
      fail("its padding is not smaller than its window");
    if (!pooling.is_max && slide.dilation > 1)
      fail("an average over a dilated window is not supported");
    is_padded = is_padded || slide.before + slide.after > 0;
  }
  const Dims counts = window_counts(x, window, pooling.ceil_mode);
  for (std::size_t a = 0; a < window.size() && node.options.empty(); ++a) {
    const Slide& slide = window[a];
    if ((counts[a] - 1) * slide.stride + slide.reach() >
        x.shape[2 + a] + slide.before + slide.after)
      node.options = {"CeilMode"};
  }
  if (!pooling.is_max && !pooling.counts_padding && is_padded)
    node.options.emplace_back("ExcludePadding");
  return as(x.type, image_layer(x, std::move(node), chained({x.shape[1]}, counts)));
}

Value upsample(const Value& x, const Dims& sizes, std::vector<std::string> options) {
  Dims factors;
  for (std::size_t a = 0; a < sizes.size(); ++a)
    factors.push_back(sizes[a] % x.shape[2 + a] == 0 ? sizes[a] / x.shape[2 + a] : 0);
  const bool by_factor = index_of(factors, 0) == none;
  Dims numbers = by_factor ? factors : sizes;
  if (numbers.front() == numbers.back()) numbers.resize(1);
  options.insert(options.begin(),
                 text(by_factor ? "ScaleFactor<" : "OutputSize<", joined_text(numbers), ">"));
  const Dims order = counting(x.rank() - 1, 1);
  return add_layer(x, order, {.name = "Upsample", .options = options},
                   chained(part_of(x.shape, 0, 2), sizes), order);
}

Value batch_norm(const Value& x, const BatchNorm& norm) {
  const Value weight = per_channel(norm.weight, x), bias = per_channel(norm.bias, x),
              mean = per_channel(norm.mean, x), variance = per_channel(norm.variance, x);
  const bool has_layer = !x.is_constant() && are_constants({weight, bias, mean, variance}) &&
                         x.shape[0] == 1 && image_order(x).size() <= 3 && norm.eps > 0 &&
                         map(">=", {variance, 0.0}).is(1);
  if (!has_layer) return (x - mean) * (weight / map("sqrt", {variance + norm.eps})) + bias;
  if (norm.momentum < 0 || norm.momentum > 1) fail("its momentum is not from 0 to 1");
  Node node{.name = "BatchNorm",
            .sizes = {to_signed(x.shape[1])},
            .number = norm.eps,
            .tensors = {{"weight", norm.weight},
                        {"bias", norm.bias},
                        {"running_mean", norm.mean},
                        {"running_var", norm.variance}}};
  if (literal(norm.momentum) != "0.1") node.options = {literal(norm.momentum, true)};
  return image_layer(x, std::move(node), part_of(x.shape, 1));
}

Value instance_norm(const Value& x, const Value& weight, const Value& bias, double eps) {
  const Value scale = per_channel(weight, x), shift = per_channel(bias, x);
  if (x.rank() < 3) fail("its input, ", shape_text(x.shape), ", has no positions");
  if (x.is_constant() || !are_constants({weight, bias}) || x.shape[0] != 1 || x.rank() > 4 ||
      !(eps > 0)) {
    return normalized(x, counting(x.rank() - 2, 2), eps, true) * scale + shift;
  }
  Node node{.name = "InstanceNorm", .sizes = {to_signed(x.shape[1])}, .number = eps};
  if (!weight.is(1) || !bias.is(0) || looks_trained(weight.name)) {
    node.options = {"Affine"};
    node.tensors = {{"weight", weight}, {"bias", bias}};
  }
  return image_layer(x, std::move(node), part_of(x.shape, 1));
}

Value layer_norm(const Value& x, double eps, bool centred) {
  if (x.is_constant() || !(eps > 0)) return normalized(x, {x.rank() - 1}, eps, centred);
  const Node node{.name = centred ? "LayerNorm" : "RMSNorm",
                  .sizes = {to_signed(x.shape.back())},
                  .options = {"NoAffine"},
                  .number = eps};
  return add_layer(x, row_order(x), node, x.shape, row_order(x));
}

Values recurrent(const Value& x, const Values& states, const Recurrent& layer) {
  Graph& graph = graph_for_layer(x);
  const std::size_t directions = layer.weight_hh.shape[0], hidden = layer.weight_hh.shape[2];
  Node node{.name = layer.name,
            .sizes = {to_signed(x.shape[2]), to_signed(hidden), 1},
            .options = layer.options};
  if (directions == 2) node.options.emplace_back("Bidirectional");
  if (!layer.bias_ih.numbers) node.options.emplace_back("NoBias");
  const std::map<std::string, Tensor> tensors{{"weight_ih", layer.weight_ih},
                                              {"weight_hh", layer.weight_hh},
                                              {"bias_ih", layer.bias_ih},
                                              {"bias_hh", layer.bias_hh}};
  for (const auto& [name, all] : tensors) {
    for (std::size_t d = 0; all.numbers && d < directions; ++d) {
      node.tensors[name + (d == 0 ? "_l0" : "_l0_reverse")] =
          reshape(taken(all, 0, {d}), part_of(all.shape, 1));
    }
  }
  const bool starts_at_zero = std::all_of(states.begin(), states.end(), [](const Value& state) {
    return state.is_constant() && state.is(0);
  });

  const Dims order{1, 2};
  return for_each_sample(x.shape[0], [&](std::size_t sample) {
    Node call = node;
    for (const Value& state : starts_at_zero ? Values{} : states)
      call.operands.push_back(arrange(graph, slice(state, 0, sample, 1), order));
    Values results{add_layer(slice(x, 0, sample, 1), order, std::move(call),
                             {1, x.shape[1], directions * hidden}, order)};
    while (results.size() <= states.size()) {
      const Node part{
          .kind = Kind::part, .operands = {results[0].id}, .sizes = {to_signed(results.size())}};
      results.push_back(add_result(graph, part, {1, directions, hidden}, order));
    }
    return results;
  });
}

}  // namespace tautnn::importer
