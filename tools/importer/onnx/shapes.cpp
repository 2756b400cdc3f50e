// The operators that make constants, choose a branch, or give elements another shape.
#include <algorithm>
#include <cmath>

#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

using Holds = Attribute::Holds;

Value constant(Call& call) {
  if (call.has("value")) return call.attribute("value", Holds::tensor).tensor;
  if (call.has("value_float")) return call.real("value_float");
  if (call.has("value_floats"))
    return vector_of(call.attribute("value_floats", Holds::reals).numbers);
  const bool is_list = call.has("value_ints");
  if (!is_list && !call.has("value_int")) fail("only dense constants of numbers are supported");
  const Value all = vector_of(
      call.attribute(is_list ? "value_ints" : "value_int", Holds::integers).numbers, Type::whole);
  return is_list ? all : reshape(all, {});
}

Value constant_of_shape(Call& call) {
  Value value =
      call.has("value") ? reshape(call.attribute("value", Holds::tensor).tensor, {}) : 0.0;
  value.name.clear();
  return expand(value, to_sizes(call.integers(0, "shape"), "size"));
}

Value range(Call& call) {
  const auto number = [&](std::size_t input, const char* role) {
    return reshape(call.constant(input, role), {}).numbers->front();
  };
  const double start = number(0, "start"), limit = number(1, "limit"), delta = number(2, "delta");
  const double count = std::max(std::ceil((limit - start) / delta), 0.0);
  Numbers numbers(to_sizes(to_integers({count}), "length")[0]);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = start + static_cast<double>(i) * delta;
  return vector_of(std::move(numbers), call[0].type);
}

Value shape_of(Call& call) {
  const std::int64_t start = call.integer("start", 0), end = call.integer("end", limits::rank);
  const Dims& shape = call.of_any_type(0).shape;
  const auto within = [rank = to_signed(shape.size())](std::int64_t axis) {
    return to_size(std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  const Dims part = part_of(shape, within(start), within(end));
  return vector_of({part.begin(), part.end()}, Type::whole);
}

/// If the condition is known, the other branch is not looked at. Otherwise both run.
Values branch(Call& call) {
  for (const char* name : {"then_branch", "else_branch"}) call.attribute(name, Holds::graph);
  const Value condition = reshape(call[0], {});
  if (condition.is_constant()) return call.run(condition.is(0) ? "else_branch" : "then_branch");
  Values results = call.run("then_branch");
  const Values others = call.run("else_branch");
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (others.size() != results.size() || others[k].shape != results[k].shape)
      fail(
          "its branches give different shapes, and its condition depends on an input; --value "
          "fixes one");
    if (results[k].type == Type::text || results[k].type == Type::other)
      fail("its branches give no numbers");
    results[k] = map("where", {condition, results[k], others[k]});
  }
  return results;
}

Value reshaped(Call& call) {
  const bool allows_zero = call.flag("allowzero");
  const Value& x = call.of_any_type(0);
  Integers sizes = call.integers(1, "shape");
  std::size_t free = none;
  for (std::size_t a = 0; a < sizes.size(); ++a) {
    if (sizes[a] == 0 && !allows_zero && a < x.rank()) sizes[a] = to_signed(x.shape[a]);
    if (sizes[a] != -1 || free != none) continue;
    free = a;
    sizes[a] = 1;
  }
  Dims shape = to_sizes(sizes, "size");
  if (free != none && size_of(shape) > 0) shape[free] = x.size() / size_of(shape);
  return reshape(x, shape);
}

Value flatten(Call& call) {
  const std::int64_t given = call.integer("axis", 1);
  const Value& x = call[0];
  const std::size_t axis = given == to_signed(x.rank()) ? x.rank() : axis_in(given, x.rank());
  return reshape(x, {size_of(x.shape, 0, axis), size_of(x.shape, axis)});
}

Value squeeze(Call& call) {
  const Integers given = call.list("axes", 1).value_or(Integers{});
  const Value& x = call[0];
  const Dims axes = axes_in(given, x.rank());
  Dims shape;
  for (std::size_t a = 0; a < x.rank(); ++a) {
    if (axes.empty() ? x.shape[a] != 1 : index_of(axes, a) == none) shape.push_back(x.shape[a]);
  }
  return reshape(x, shape);
}

Value unsqueeze(Call& call) {
  const Integers given = call.has(1) ? call.integers(1, "axes") : call.integers("axes");
  Dims shape = call[0].shape;
  if (given.size() > limits::rank) fail("it adds ", given.size(), " axes");
  Dims axes = axes_in(given, shape.size() + given.size());
  std::sort(axes.begin(), axes.end());
  for (const std::size_t axis : axes) shape = with_inserted(shape, axis, 1);
  return reshape(call[0], shape);
}

Value transposed(Call& call) {
  if (call.has("perm")) return permute(call[0], to_sizes(call.integers("perm"), "perm"));
  const Dims axes = counting(call[0].rank());
  return permute(call[0], {axes.rbegin(), axes.rend()});
}

Value to_space(Call& call) {
  const std::size_t block = to_sizes({call.integer("blocksize")}, "blocksize", 1)[0];
  const bool blocks_first = call.choice("mode", {"DCR", "CRD"}) == "DCR";
  return depth_to_space(call[0], block, blocks_first);
}

}  // namespace

Operators shape_operators() {
  return {
      {"Constant", constant},
      {"ConstantOfShape", constant_of_shape},
      {"DepthToSpace", to_space},
      {"Expand",
       [](Call& call) { return expand(call[0], to_sizes(call.integers(1, "shape"), "size")); }},
      {"Flatten", flatten},
      {"Identity", [](Call& call) { return call.of_any_type(0); }},
      {"If", branch},
      {"Range", range},
      {"Reshape", reshaped},
      {"Shape", shape_of},
      {"Size", [](Call& call) { return as(Type::whole, static_cast<double>(call[0].size())); }},
      {"Squeeze", squeeze},
      {"Transpose", transposed},
      {"Unsqueeze", unsqueeze},
  };
}

}  // namespace tautnn::importer::onnx
