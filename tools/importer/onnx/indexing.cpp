// The operators that pick, join and pad along axes.
#include <algorithm>
#include <cmath>
#include <set>

#include "importer/graph/layers.hpp"
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

std::size_t position_in(std::int64_t index, std::size_t size) {
  if (index < -to_signed(size) || index >= to_signed(size))
    fail("the index ", index, " is outside an axis of ", size);
  return to_size(index < 0 ? index + to_signed(size) : index);
}

Value concat(Call& call) {
  const std::int64_t axis = call.integer("axis");
  return cat(call.inputs(), axis_in(axis, call[0].rank()));
}

Values parts_of(Call& call) {
  const std::int64_t given_axis = call.integer("axis", 0);
  const std::size_t count = call.output_count();
  if (count == 0 || call.integer("num_outputs", to_signed(count)) != to_signed(count))
    fail("num_outputs is not the number of its outputs");
  const auto given = call.list("split", 1);
  const Value& x = call[0];
  const std::size_t axis = axis_in(given_axis, x.rank()), length = x.shape[axis];
  Dims sizes(count, (length + count - 1) / count);
  if (call.opset() >= 18) sizes.back() = length - std::min(length, (count - 1) * sizes[0]);
  if (given) sizes = to_sizes(*given, "split");
  if (sizes.size() != count) fail("it has ", sizes.size(), " sizes for ", count, " parts");
  return split(x, axis, sizes);
}

Value sliced(Call& call) {
  const auto starts = call.list("starts", 1), ends = call.list("ends", 2),
             given = call.list("axes", 3);
  if (!starts || !ends) fail("it lacks its starts or its ends");
  const std::size_t count = starts->size();
  const Integers steps = call.has(4) ? call.integers(4, "steps") : Integers(count, 1);
  Value x = call[0];
  const Dims axes = given ? axes_in(*given, x.rank()) : counting(std::min(count, x.rank()));
  if (axes.size() != count || ends->size() != count || steps.size() != count)
    fail("its starts, ends, axes and steps differ in length");
  for (std::size_t i = 0; i < count; ++i)
    x = slice_between(x, axes[i], (*starts)[i], (*ends)[i], steps[i]);
  return x;
}

Value gather(Call& call) {
  const std::int64_t given_axis = call.integer("axis", 0);
  return gathered(call[0], axis_in(given_axis, call[0].rank()), call[1]);
}

/// Indices of [..., k] as positions in the first `batch + k` axes of `shape`, taken as one axis.
Dims flat_positions(Call& call, const Dims& shape, std::size_t batch) {
  const Dims& index_shape = call.constant(1, "indices").shape;
  const Integers indices = call.integers(1, "indices");
  if (index_shape.size() <= batch || indices.empty() || batch + index_shape.back() > shape.size() ||
      part_of(index_shape, 0, batch) != part_of(shape, 0, batch))
    fail("indices of ", shape_text(index_shape), " do not fit ", shape_text(shape));
  const std::size_t depth = index_shape.back(), per_batch = size_of(index_shape, batch) / depth;
  Dims positions(indices.size() / depth);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    positions[i] = i / per_batch;
    for (std::size_t k = 0; k < depth; ++k) {
      const std::size_t size = shape[batch + k];
      positions[i] = positions[i] * size + position_in(indices[i * depth + k], size);
    }
  }
  return positions;
}

/// Positions in the flattened `shape` that are the same ones along `axis` for all other indices.
struct Slab {
  std::size_t axis;
  Dims positions;
};

std::optional<Slab> as_slab(const Dims& flat, const Dims& shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t outer = size_of(shape, 0, axis), inner = size_of(shape, axis + 1);
    if (flat.size() % (outer * inner) != 0) continue;
    const std::size_t count = flat.size() / outer / inner;
    Dims positions(count);
    for (std::size_t i = 0; i < count; ++i) positions[i] = flat[i * inner] / inner % shape[axis];
    bool fits = true;
    for (std::size_t i = 0; fits && i < flat.size(); ++i) {
      const std::size_t run = i / inner;
      fits = flat[i] == (run / count * shape[axis] + positions[run % count]) * inner + i % inner;
    }
    if (fits) return Slab{axis, positions};
  }
  return {};
}

/// `x` in a shape in which the `flat` positions in its first `depth` axes lie along one axis.
std::pair<Value, Slab> along_one_axis(const Value& x, std::size_t depth, const Dims& flat) {
  if (const auto slab = as_slab(flat, part_of(x.shape, 0, depth))) return {x, *slab};
  return {reshape(x, chained({size_of(x.shape, 0, depth)}, part_of(x.shape, depth))), {0, flat}};
}

Value gather_flat(const Value& data, std::size_t depth, const Dims& flat, const Dims& shape) {
  const auto [x, slab] = along_one_axis(data, depth, flat);
  return reshape(take(x, slab.axis, slab.positions), shape);
}

Value scatter_flat(const Value& data, std::size_t depth, const Dims& flat, const Value& updates) {
  if (std::set(flat.begin(), flat.end()).size() != flat.size()) fail("it writes an element twice");
  const auto [x, slab] = along_one_axis(data, depth, flat);
  const std::size_t size = x.shape[slab.axis];
  const Value written = reshape(updates, with_replaced(x.shape, slab.axis, slab.positions.size()));
  Dims sources = counting(size);
  for (std::size_t i = 0; i < slab.positions.size(); ++i) sources[slab.positions[i]] = size + i;
  return reshape(take(cat({x, written}, slab.axis), slab.axis, sources), data.shape);
}

Value gather_nd(Call& call) {
  const std::size_t batch = to_sizes({call.integer("batch_dims", 0)}, "batch_dims")[0];
  const Dims flat = flat_positions(call, call[0].shape, batch);
  const Dims& index_shape = call[1].shape;
  const std::size_t depth = batch + index_shape.back();
  return gather_flat(
      call[0], depth, flat,
      chained(without(index_shape, index_shape.size() - 1), part_of(call[0].shape, depth)));
}

Value scatter_nd(Call& call) {
  call.choice("reduction", {"none"});
  const Dims flat = flat_positions(call, call[0].shape, 0);
  return scatter_flat(call[0], call[1].shape.back(), flat, call[2]);
}

/// Where each index points in the flat data, if it replaces its own place along the node's axis.
Dims element_positions(Call& call) {
  const std::int64_t given_axis = call.integer("axis", 0);
  const Dims &shape = call[0].shape, &index_shape = call.constant(1, "indices").shape;
  const std::size_t axis = axis_in(given_axis, shape.size());
  const Integers indices = call.integers(1, "indices");
  if (index_shape.size() != shape.size() || indices.empty())
    fail("indices of ", shape_text(index_shape), " do not fit ", shape_text(shape));
  Dims positions(indices.size());
  for (std::size_t a = 0; a < shape.size(); ++a) {
    const std::size_t inner = size_of(index_shape, a + 1);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      const std::int64_t index = a == axis ? indices[i] : to_signed(i / inner % index_shape[a]);
      positions[i] = positions[i] * shape[a] + position_in(index, shape[a]);
    }
  }
  return positions;
}

Value gather_elements(Call& call) {
  const Dims flat = element_positions(call);
  return gather_flat(call[0], call[0].rank(), flat, call[1].shape);
}

Value scatter_elements(Call& call) {
  call.choice("reduction", {"none"});
  const Dims flat = element_positions(call);
  return scatter_flat(call[0], call[0].rank(), flat, call[2]);
}

Value padded(Call& call) {
  const std::string mode = call.choice("mode", {"constant", "reflect", "edge", "wrap"});
  const Value fill =
      call.has(2) && call[2].size() > 0 ? reshape(call[2], {}) : call.real("value", 0);
  const Integers pads = call.list("pads", 1).value_or(Integers{});
  Value x = call[0];
  const Dims axes = call.has(3) ? axes_in(call.integers(3, "axes"), x.rank()) : counting(x.rank());
  if (pads.size() != 2 * axes.size())
    fail("it has ", pads.size(), " pads for ", axes.size(), " axes");
  Dims before(x.rank()), after(x.rank());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t front = pads[i], back = pads[i + axes.size()];
    const std::size_t axis = axes[i];
    const auto cut = [](std::int64_t amount) { return std::max<std::int64_t>(-amount, 0); };
    const Dims sizes = to_sizes(
        {to_signed(x.shape[axis]) - cut(front) - cut(back), front + cut(front), back + cut(back)},
        "padded size");
    if (mode != "constant" && sizes[0] < x.shape[axis] && sizes[1] + sizes[2] > 0)
      fail("it both cuts and mirrors one axis, which runtimes do in different orders");
    x = slice(x, axis, to_size(cut(front)), sizes[0]);
    before[axis] = sizes[1];
    after[axis] = sizes[2];
  }
  const Border border = mode == "constant"  ? Border::constant
                        : mode == "reflect" ? Border::reflect
                        : mode == "edge"    ? Border::replicate
                                            : Border::wrap;
  return pad(x, before, after, border, fill);
}

Value tile(Call& call) {
  const Dims repeats = to_sizes(call.integers(1, "repeats"), "repeats");
  const Value& x = call[0];
  if (repeats.size() != x.rank())
    fail("it has ", repeats.size(), " repeats for ", x.rank(), " axes");
  Value y = x;
  for (std::size_t axis = 0; axis < x.rank(); ++axis) {
    if (repeats[axis] == 1) continue;
    const Dims shape = with_replaced(y.shape, axis, y.shape[axis] * repeats[axis]);
    const Value single = reshape(y, with_inserted(y.shape, axis, 1));
    y = reshape(expand(single, with_replaced(single.shape, axis, repeats[axis])), shape);
  }
  return y;
}

Value one_hot(Call& call) {
  const std::int64_t given_axis = call.integer("axis", -1);
  const double given_depth = std::trunc(reshape(call.constant(1, "depth"), {}).numbers->front());
  const std::size_t depth = to_sizes(to_integers({given_depth}), "depth", 1)[0];
  const Value choices = reshape(call[2], {2});
  const std::size_t rank = call[0].rank() + 1, axis = axis_in(given_axis, rank);
  Value index = reshape(call[0], with_inserted(call[0].shape, axis, 1));
  if (index.type == Type::real) index = map("trunc", {index});
  if (call.opset() >= 11)
    index = map("where", {map("<", {index, 0.0}), index + given_depth, index});
  const Value positions =
      reshape(positions_up_to(depth), with_replaced(Dims(rank, 1), axis, depth));
  return map("where",
             {map("==", {index, positions}), slice(choices, 0, 1, 1), slice(choices, 0, 0, 1)});
}

Value triangle(Call& call) {
  const bool is_upper = call.flag("upper", true);
  const Value diagonal = call.has(1) ? reshape(call.constant(1, "diagonal"), {}) : 0.0;
  const Value& x = call[0];
  const std::size_t rows = x.shape[axis_in(-2, x.rank())];
  const Value offsets = positions_up_to(x.shape.back()) - reshape(positions_up_to(rows), {rows, 1});
  return map("where", {map(is_upper ? ">=" : "<=", {offsets, diagonal}), x, 0.0});
}

}  // namespace

Value gathered(const Value& x, std::size_t axis, const Value& indices) {
  const Dims shape =
      chained(chained(part_of(x.shape, 0, axis), indices.shape), part_of(x.shape, axis + 1));
  if (indices.is_constant()) {
    Dims positions;
    for (const std::int64_t index : to_integers(*indices.numbers))
      positions.push_back(position_in(index, x.shape[axis]));
    return reshape(take(x, axis, positions), shape);
  }
  if (!x.is_constant()) fail("both its data and its indices depend on an input");
  const Value rows =
      embedding(indices, permute(x, with_inserted(without(counting(x.rank()), axis), 0, axis)));
  const Dims order = chained(chained(counting(axis, indices.rank()), counting(indices.rank())),
                             counting(x.rank() - axis - 1, indices.rank() + axis));
  return as(x.type, permute(rows, order));
}

Operators indexing_operators() {
  return {
      {"Concat", concat},
      {"Gather", gather},
      {"GatherElements", gather_elements},
      {"GatherND", gather_nd},
      {"OneHot", one_hot},
      {"Pad", padded},
      {"ScatterElements", scatter_elements},
      {"ScatterND", scatter_nd},
      {"Slice", sliced},
      {"Split", parts_of},
      {"Tile", tile},
      {"Trilu", triangle},
  };
}

}  // namespace tautnn::importer::onnx
