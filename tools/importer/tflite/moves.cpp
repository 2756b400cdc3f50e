// The operators that make constants, or pick, join and pad elements.
#include <algorithm>
#include <bitset>
#include <numeric>

#include "importer/onnx/operators.hpp"
#include "importer/tflite/operators.hpp"

namespace tautnn::importer::tflite {
namespace {

std::size_t axis_from(Call& call, std::size_t input, const Value& x) {
  const Integers axes = call.integers(input, "axis");
  if (axes.size() != 1) fail("it needs one axis");
  return axis_in(axes[0], x.rank());
}

/// Old files give the new shape only as that of the result.
Value reshaped(Call& call) {
  if (call.has(1) && call[1].rank() == 1) return as_onnx("Reshape")(call)[0];
  call.pass_over(1);
  Dims shape;
  for (const Dimension& each : call.result().shape.value_or(std::vector<Dimension>{}))
    shape.push_back(each.size == none ? 1 : each.size);
  return reshape(call[0], shape);
}

Value pack(Call& call) {
  const std::int64_t given_axis = call.integer("axis", 0);
  Values parts = call.inputs();
  const std::size_t axis = axis_in(given_axis, parts[0].rank() + 1);
  for (Value& part : parts) part = reshape(part, with_inserted(part.shape, axis, 1));
  return cat(parts, axis);
}

Values unpack(Call& call) {
  const std::size_t axis = axis_in(call.integer("axis", 0), call[0].rank());
  Values parts = split(call[0], axis, Dims(call.output_count(), 1));
  for (Value& part : parts) part = reshape(part, without(part.shape, axis));
  return parts;
}

Values split_evenly(Call& call) {
  const std::size_t axis = axis_from(call, 0, call[1]), count = call.output_count();
  return split(call[1], axis, Dims(count, call[1].shape[axis] / count));
}

Values split_by_sizes(Call& call) {
  const std::size_t axis = axis_from(call, 2, call[0]);
  Integers sizes = call.integers(1, "sizes");
  if (sizes.size() != call.output_count()) fail("it needs a size for each output");
  const auto free = std::find(sizes.begin(), sizes.end(), -1);
  if (free != sizes.end())
    *free = to_signed(call[0].shape[axis]) - std::reduce(sizes.begin(), sizes.end()) - 1;
  return split(call[0], axis, to_sizes(sizes, "size"));
}

Value sliced(Call& call) {
  const Dims starts = to_sizes(call.integers(1, "begin"), "begin");
  const Integers sizes = call.integers(2, "size");
  Value x = call[0];
  if (starts.size() != x.rank() || sizes.size() != x.rank())
    fail("it needs a begin and a size for each axis");
  for (std::size_t a = 0; a < x.rank(); ++a) {
    const std::int64_t room = to_signed(x.shape[a]) - to_signed(starts[a]);
    const std::int64_t size = sizes[a] == -1 ? room : sizes[a];
    if (size < 0 || size > room) fail("it reaches outside ", shape_text(call[0].shape));
    x = slice(x, a, starts[a], to_size(size));
  }
  return x;
}

/// NumPy's indexing. Bit `i` of a mask says something of index `i`.
Value strided_slice(Call& call) {
  call.require("offset", 0);
  const auto mask = [&](const char* name) {
    return std::bitset<32>{static_cast<std::uint32_t>(call.integer(name, 0))};
  };
  const auto from_start = mask("begin"), to_end = mask("end"), is_ellipsis = mask("ellipsis"),
             is_new = mask("new_axis"), is_single = mask("shrink");
  const Integers starts = call.integers(1, "begin"), stops = call.integers(2, "end"),
                 steps = call.integers(3, "strides");
  const std::size_t count = starts.size();
  if (stops.size() != count || steps.size() != count || count > limits::rank ||
      is_ellipsis.count() > 1)
    fail("its begin, end, strides and masks do not fit each other");
  Value x = call[0];
  std::size_t axis = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (is_ellipsis[i]) {
      std::size_t later = 0;
      for (std::size_t j = i + 1; j < count; ++j) later += is_new[j] ? 0U : 1U;
      axis = std::max(x.rank(), axis + later) - later;
    } else if (is_new[i]) {
      x = reshape(x, with_inserted(x.shape, axis++, 1));
    } else if (axis >= x.rank()) {
      fail("it has more indices than ", shape_text(call[0].shape), " has axes");
    } else if (is_single[i]) {
      x = onnx::gathered(x, axis, from_start[i] ? 0.0 : static_cast<double>(starts[i]));
    } else {
      const std::int64_t far = to_signed(x.shape[axis] + 1) * (steps[i] < 0 ? -1 : 1);
      const std::int64_t start = from_start[i] ? -far : starts[i];
      x = slice_between(x, axis++, start, to_end[i] ? far : stops[i], steps[i]);
    }
  }
  return x;
}

Value reversed(Call& call) {
  Value x = call[0];
  for (const std::size_t axis : axes_in(call.integers(1, "axes"), x.rank()))
    x = slice(x, axis, x.shape[axis] - 1, x.shape[axis], -1);
  return x;
}

Value gather(Call& call) {
  call.require("batch_dims", 0);
  const std::int64_t axis = call.integer("axis", 0);
  return onnx::gathered(call[0], axis_in(axis, call[0].rank()), call[1]);
}

/// Input `input` as what lies before and after each of `count` axes, from axis `first` of `x` on.
std::pair<Dims, Dims> sides_of(Call& call, std::size_t input, std::size_t first,
                               std::size_t count) {
  const Dims amounts = to_sizes(call.integers(input, "padding"), "padding");
  const std::size_t rank = call[0].rank();
  if (amounts.size() != 2 * count || first + count > rank)
    fail("its padding does not fit ", shape_text(call[0].shape));
  Dims before(rank), after(rank);
  for (std::size_t a = 0; a < count; ++a) {
    before[first + a] = amounts[2 * a];
    after[first + a] = amounts[2 * a + 1];
  }
  return {before, after};
}

Value padded(Call& call, Border border) {
  const auto [before, after] = sides_of(call, 1, 0, call[0].rank());
  return pad(call[0], before, after, border, call.has(2) ? reshape(call[2], {}) : 0.0);
}

/// [samples, height / block, block, width / block, block, channels]. A signal has a width of 1.
Value in_blocks(const Value& x, const Dims& blocks) {
  const Dims& shape = x.shape;
  if (x.rank() != blocks.size() + 2 || blocks.empty() || blocks.size() > 2)
    fail("its blocks do not fit ", shape_text(shape));
  const std::size_t across = blocks.size() == 2 ? blocks[1] : 1;
  const std::size_t width = blocks.size() == 2 ? shape[2] : 1;
  return reshape(x,
                 {shape[0], shape[1] / blocks[0], blocks[0], width / across, across, shape.back()});
}

Value space_to_depth(Call& call) {
  const std::size_t block = to_sizes({call.integer("blocksize")}, "blocksize", 1)[0];
  const Value y = transpose(in_blocks(call[0], {block, block}), 2, 3);
  return reshape(y, chained(part_of(y.shape, 0, 3), {size_of(y.shape, 3)}));
}

Value space_to_batch(Call& call) {
  const Dims blocks = to_sizes(call.integers(1, "blocks"), "block", 1);
  const auto [before, after] = sides_of(call, 2, 1, blocks.size());
  const Value y = permute(in_blocks(pad(call[0], before, after, Border::constant, 0.0), blocks),
                          {2, 4, 0, 1, 3, 5});
  const Dims shape = chained({size_of(y.shape, 0, 3)}, part_of(y.shape, 3));
  return reshape(y, without(shape, blocks.size() == 1 ? 2 : none));
}

Value batch_to_space(Call& call) {
  Dims blocks = to_sizes(call.integers(1, "blocks"), "block", 1);
  const auto [before, after] = sides_of(call, 2, 1, blocks.size());
  const Dims sizes = in_blocks(call[0], Dims(blocks.size(), 1)).shape;
  const bool is_signal = blocks.size() == 1;
  blocks.resize(2, 1);
  const Dims apart = chained(blocks, {sizes[0] / size_of(blocks), sizes[1], sizes[3], sizes[5]});
  const Dims shape{apart[2], apart[3] * blocks[0], apart[4] * blocks[1], apart[5]};
  Value y = reshape(permute(reshape(call[0], apart), {2, 3, 0, 4, 1, 5}),
                    without(shape, is_signal ? 2 : none));
  for (std::size_t a = 0; a < y.rank(); ++a)
    y = slice_between(y, a, to_signed(before[a]),
                      to_signed(y.shape[a] - std::min(after[a], y.shape[a])), 1);
  return y;
}

}  // namespace

Operators move_operators() {
  return {
      {"BATCH_TO_SPACE_ND", batch_to_space},
      {"CONCATENATION",
       [](Call& call) {
         const std::int64_t axis = call.integer("axis", 0);
         return finished(call, cat(call.inputs(), axis_in(axis, call[0].rank())));
       }},
      {"EMBEDDING_LOOKUP",
       [](Call& call) { return onnx::gathered(call[1], axis_in(0, call[1].rank()), call[0]); }},
      {"FILL",
       [](Call& call) {
         return expand(reshape(call[1], {}), to_sizes(call.integers(0, "shape"), "size"));
       }},
      {"GATHER", gather},
      {"MIRROR_PAD",
       [](Call& call) {
         return padded(call, call.flag("symmetric") ? Border::symmetric : Border::reflect);
       }},
      {"PACK", pack},
      {"PAD", [](Call& call) { return padded(call, Border::constant); }},
      {"PADV2", [](Call& call) { return padded(call, Border::constant); }},
      {"RESHAPE", reshaped},
      {"REVERSE_V2", reversed},
      {"SLICE", sliced},
      {"SPACE_TO_BATCH_ND", space_to_batch},
      {"SPACE_TO_DEPTH", space_to_depth},
      {"SPLIT", split_evenly},
      {"SPLIT_V", split_by_sizes},
      {"STRIDED_SLICE", strided_slice},
      {"TRANSPOSE",
       [](Call& call) {
         return permute(call[0], axes_in(call.integers(1, "order"), call[0].rank()));
       }},
      {"UNPACK", unpack},
      {"ZEROS_LIKE", [](Call& call) { return Value{filled(call[0].shape, 0), call[0].type}; }},
  };
}

}  // namespace tautnn::importer::tflite
