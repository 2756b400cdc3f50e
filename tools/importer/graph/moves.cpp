// The operations of value.hpp that move elements and compute nothing.
#include <algorithm>
#include <numeric>
#include <utility>

#include "importer/graph/value.hpp"

namespace tautnn::importer {
namespace {

/// Up to this many runs of positions are written as slices, and more as a list.
constexpr std::size_t most_runs = 4;

Dims long_axes(const Dims& shape) {
  Dims axes = counting(shape.size());
  std::erase_if(axes, [&](std::size_t axis) { return shape[axis] == 1; });
  return axes;
}

/// For shapes that differ only in sizes of 1: the axis of `to` for each of `from`, or `none`.
Dims partners(const Dims& from, const Dims& to) {
  Dims result(from.size(), none);
  std::size_t end = to.size();
  for (std::size_t axis = from.size(); axis-- > 0;) {
    while (from[axis] != 1 && to[end - 1] == 1) --end;
    if (end > 0 && to[end - 1] == from[axis]) result[axis] = --end;
  }
  return result;
}

Value along(const Value& x, std::size_t axis, std::size_t count, Node node) {
  const Dims order = order_with(x, {axis});
  node.operands = {arrange(*x.graph, x, order)};
  node.axes = {index_of(order, axis)};
  return add_result(*x.graph, std::move(node), with_replaced(x.shape, axis, count), order, x.type);
}

/// Where position `i` of a padded axis comes from, counted from the first that is no padding.
std::size_t source_in(Border border, std::int64_t i, std::int64_t size) {
  if (border == Border::replicate || size == 1)
    return to_size(std::clamp<std::int64_t>(i, 0, size - 1));
  const std::int64_t edge = border == Border::symmetric ? 1 : 0;  // Whether it comes twice.
  const std::int64_t period = border == Border::wrap ? size : 2 * (size - 1 + edge);
  const std::int64_t phase = (i % period + period) % period;
  return to_size(phase < size ? phase : period - edge - phase);
}

Value pad_axis(const Value& x, std::size_t axis, std::size_t before, std::size_t after,
               Border border, const Value& fill) {
  if (border == Border::constant) {
    const auto side = [&](std::size_t size) {
      return expand(reshape(fill, {}), with_replaced(x.shape, axis, size));
    };
    return as(x.type, cat({side(before), x, side(after)}, axis));
  }
  if (x.shape[axis] == 0) fail("there is nothing to pad with");
  Dims positions(before + x.shape[axis] + after);
  for (std::size_t i = 0; i < positions.size(); ++i)
    positions[i] = source_in(border, to_signed(i) - to_signed(before), to_signed(x.shape[axis]));
  return take(x, axis, positions);
}

}  // namespace

Value reshape(const Value& x, const Dims& shape) {
  if (size_of(shape) != x.size())
    fail("a tensor of shape ", shape_text(x.shape), " cannot become ", shape_text(shape));
  Value y = x;
  y.shape = shape;
  if (x.is_constant()) return y;
  if (picked(shape, long_axes(shape)) != picked(x.shape, long_axes(x.shape))) {
    const Node node{.name = "reshape", .operands = {arrange(*x.graph, x, long_axes(x.shape))}};
    return add_result(*x.graph, node, shape, long_axes(shape), x.type);
  }
  const Dims partner = partners(x.shape, shape);
  for (std::size_t& axis : y.held) axis = axis == none ? none : partner[axis];
  return y;
}

Value permute(const Value& x, const Dims& order) {
  const Dims all = counting(x.rank());
  if (!std::is_permutation(order.begin(), order.end(), all.begin(), all.end()))
    fail(shape_text(order), " is no order of the axes of ", shape_text(x.shape));
  if (x.is_constant()) return {permuted(x, order), x.type};
  Value y = x;
  y.shape = picked(x.shape, order);
  for (std::size_t& axis : y.held) axis = index_of(order, axis);
  return y;
}

Value transpose(const Value& x, std::size_t a, std::size_t b) {
  return permute(x, with_replaced(with_replaced(counting(x.rank()), a, b), b, a));
}

Value expand(const Value& x, const Dims& shape) {
  const Dims whole = broadcast_shape(x.shape, shape);
  if (size_of(whole) == 0) return {filled(whole, 0), x.type};
  if (x.is_constant()) return {broadcast(x, whole), x.type};
  Value aligned = reshape(x, with_rank(x.shape, whole.size()));
  if (aligned.shape == whole) return aligned;
  const Dims order = order_with(aligned, long_axes(whole));
  return add_result(*x.graph, {.name = "expand", .operands = {arrange(*x.graph, aligned, order)}},
                    whole, order, x.type);
}

Value slice(const Value& x, std::size_t axis, std::size_t first, std::size_t count,
            std::int64_t step) {
  if (count == 0) return {filled(with_replaced(x.shape, axis, 0), 0), x.type};
  if (count == 1) step = 1;
  if (count == x.shape[axis] && step == 1) return x;
  const std::int64_t start = to_signed(first), length = to_signed(count);
  if (x.is_constant()) {
    Dims positions(count);
    for (std::size_t i = 0; i < count; ++i) positions[i] = to_size(start + to_signed(i) * step);
    return {taken(x, axis, positions), x.type};
  }
  if (step == 1) return along(x, axis, count, {.name = "narrow", .sizes = {start, length}});
  if (count == x.shape[axis] && step == -1) return along(x, axis, count, {.name = "flip"});
  // A stop of -1 would count from the end.
  std::int64_t stop = start + (length - 1) * step + (step > 0 ? 1 : -1);
  if (stop < 0) stop = -1 - to_signed(x.shape[axis]);
  return along(x, axis, count, {.name = "slice", .sizes = {start, stop, step}});
}

Value slice_between(const Value& x, std::size_t axis, std::int64_t start, std::int64_t stop,
                    std::int64_t step) {
  const std::int64_t size = to_signed(x.shape[axis]), back = step < 0 ? 1 : 0;
  if (step == 0) fail("it has a step of 0");
  if (size == 0) return x;
  const auto within = [&](std::int64_t position, std::int64_t least) {
    return std::clamp(position < 0 ? position + size : position, least, size - back);
  };
  const std::int64_t first = within(start, 0), end = within(stop, -back);
  const std::int64_t reach = back == 1 ? first - end : end - first;
  return slice(x, axis, to_size(first), reach > 0 ? to_size((reach - 1) / std::abs(step) + 1) : 0,
               step);
}

Values split(const Value& x, std::size_t axis, const Dims& sizes) {
  if (std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}) != x.shape[axis])
    fail("it cannot split ", x.shape[axis], " into these ", sizes.size(), " parts");
  Values parts;
  std::size_t first = 0;
  for (const std::size_t size : sizes) {
    parts.push_back(slice(x, axis, first, size));
    first += size;
  }
  return parts;
}

Value take(const Value& x, std::size_t axis, const Dims& positions) {
  if (x.is_constant()) return {taken(x, axis, positions), x.type};
  struct Run {
    std::size_t first, count;
    std::int64_t step;
  };
  std::vector<Run> runs;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::int64_t step = i == 0 ? 0 : to_signed(positions[i]) - to_signed(positions[i - 1]);
    if (step != 0 && (runs.back().count == 1 || step == runs.back().step))
      runs.back() = {runs.back().first, runs.back().count + 1, step};
    else
      runs.push_back({positions[i], 1, 1});
  }
  if (runs.empty()) return slice(x, axis, 0, 0);
  const bool is_long = positions.size() > limits::listed_indices;
  const bool has_long_runs = runs.size() <= most_runs && positions.size() > 2 * runs.size();
  if (runs.size() == 1 || has_long_runs || (is_long && runs.size() <= limits::calls)) {
    Values parts;
    for (const Run& run : runs) parts.push_back(slice(x, axis, run.first, run.count, run.step));
    return cat(parts, axis);
  }
  if (is_long)
    fail("it picks ", positions.size(), " positions, and the limit is ", limits::listed_indices);
  return along(x, axis, positions.size(),
               {.name = "index_select", .sizes = {positions.begin(), positions.end()}});
}

Value cat(const Values& parts, std::size_t axis) {
  const Type type = parts.front().type;
  Dims shape = with_replaced(parts.front().shape, axis, 0);
  Values full;
  for (const Value& part : parts) {
    if (part.rank() != shape.size() || without(part.shape, axis) != without(shape, axis))
      fail("it cannot join ", shape_text(parts.front().shape), " and ", shape_text(part.shape));
    shape[axis] += part.shape[axis];
    if (part.size() > 0) full.push_back(part);
  }
  if (full.empty()) return {filled(shape, 0), type};
  if (full.size() == 1) return full.front();
  Graph* graph = graph_of(full);
  if (graph == nullptr) return {concatenated({full.begin(), full.end()}, axis, shape), type};

  const auto varies = [](const Value& x) { return !x.is_constant(); };
  const Dims order = order_with(*std::find_if(full.begin(), full.end(), varies), {axis});
  Node node{.name = "cat", .axes = {index_of(order, axis)}};
  for (const Value& part : full) node.operands.push_back(arrange(*graph, part, order));
  return add_result(*graph, std::move(node), shape, order, type);
}

Value depth_to_space(const Value& x, std::size_t block, bool blocks_first) {
  const Dims& shape = x.shape;
  if (shape.size() != 4) fail("its input, ", shape_text(shape), ", is no batch of images");
  const std::size_t n = shape[0], c = shape[1] / block / block, h = shape[2], w = shape[3];
  const Value moved = blocks_first
                          ? permute(reshape(x, {n, block, block, c, h, w}), {0, 3, 4, 1, 5, 2})
                          : permute(reshape(x, {n, c, block, block, h, w}), {0, 1, 4, 2, 5, 3});
  return reshape(moved, {n, c, h * block, w * block});
}

Value pad(const Value& x, const Dims& before, const Dims& after, Border border, const Value& fill) {
  Dims shape = x.shape, axes;
  bool has_function = !x.is_constant() && fill.is_constant() && border != Border::wrap &&
                      border != Border::symmetric;
  for (std::size_t a = 0; a < x.rank(); ++a) {
    shape[a] += before[a] + after[a];
    if (shape[a] != x.shape[a]) axes.push_back(a);
    if (border == Border::reflect && std::max(before[a], after[a]) >= x.shape[a])
      has_function = false;
  }
  size_of(shape);
  if (axes.empty() || !has_function) {
    Value y = x;
    for (const std::size_t a : axes) y = pad_axis(y, a, before[a], after[a], border, fill);
    return y;
  }
  const Dims order = order_with(x, axes);
  Node node{.name = "pad", .operands = {arrange(*x.graph, x, order)}};
  for (const std::size_t a : order)
    node.sizes.insert(node.sizes.end(), {to_signed(before[a]), to_signed(after[a])});
  if (border == Border::constant)
    node.number = fill.numbers->front();
  else
    node.options = {border == Border::reflect ? "PadMode::reflect" : "PadMode::replicate"};
  return add_result(*x.graph, std::move(node), shape, order, x.type);
}

}  // namespace tautnn::importer
