// The operators that sum over axes: reductions, products, softmax and the norms.
#include <algorithm>
#include <cmath>
#include <limits>

#include "importer/graph/layers.hpp"
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

/// Reduces a value over a node's axes, by the function that is named.
struct Reduce {
  Dims axes;
  bool keepdim;

  Value operator()(const char* name, const Value& x) const {
    return reduce(name, x, axes, keepdim);
  }
};

auto reduction(Value (*formula)(const Reduce&, const Value&)) {
  return [formula](Call& call) {
    const bool keepdim = call.flag("keepdims", true), may_skip = call.flag("noop_with_empty_axes");
    const Integers given = call.list("axes", 1).value_or(Integers{});
    const Value& x = call[0];
    const Dims axes = given.empty() && !may_skip ? counting(x.rank()) : axes_in(given, x.rank());
    return formula({axes, keepdim}, x);
  };
}

Value whole_if_needed(const Value& y) { return y.type == Type::real ? y : map("trunc", {y}); }

Value log_sum_exp(const Reduce& over, const Value& x) {
  // A finite shift keeps infinities from cancelling.
  constexpr double largest = std::numeric_limits<float>::max();
  const Value shift = map("clamp", {reduce("amax", x, over.axes, true), -largest, largest});
  const Value total = over("sum", map("exp", {x - shift}));
  return whole_if_needed(map("log", {total}) + reshape(shift, total.shape));
}

Value arg_extreme(Call& call, bool is_max) {
  const std::int64_t given = call.integer("axis", 0);
  const bool keepdim = call.flag("keepdims", true), takes_last = call.flag("select_last_index");
  const Value x = is_max ? call[0] : -call[0];
  const std::size_t axis = axis_in(given, x.rank()), size = x.shape[axis];
  if (size == 0) fail("its axis is empty");
  if (!takes_last) return reduce("argmax", x, {axis}, keepdim);
  const Value from_end = reduce("argmax", slice(x, axis, size - 1, size, -1), {axis}, keepdim);
  return as(Type::whole, static_cast<double>(size - 1) - from_end);
}

auto global_pool(const char* name) {
  return [name](Call& call) {
    return reduce(name, call[0], part_of(counting(call[0].rank()), 2), true);
  };
}

/// The axes from `axis` on, as one.
Value as_rows(const Value& x, std::size_t axis) {
  return reshape(x, chained(part_of(x.shape, 0, axis), {size_of(x.shape, axis)}));
}

auto softmax_of(const char* name) {
  return [name](Call& call) {
    const bool flattens = call.opset() < 13;
    const std::int64_t given = call.integer("axis", flattens ? 1 : -1);
    const Value& x = call[0];
    const std::size_t axis = axis_in(given, x.rank());
    return flattens ? reshape(softmax(name, as_rows(x, axis), axis), x.shape)
                    : softmax(name, x, axis);
  };
}

Value gemm(Call& call) {
  const double alpha = call.real("alpha", 1), beta = call.real("beta", 1);
  const bool turns_a = call.flag("transA"), turns_b = call.flag("transB");
  if (call[0].rank() != 2 || call[1].rank() != 2) fail("its first two inputs are not matrices");
  const Value a = turns_a ? transpose(call[0], 0, 1) : call[0];
  const Value b = turns_b ? transpose(call[1], 0, 1) : call[1];
  const auto scaled = [](double factor, const Value& x) { return factor == 1 ? x : x * factor; };
  Value product = b.is_constant() ? matmul(a, scaled(alpha, b)) : scaled(alpha, matmul(a, b));
  if (!call.has(2)) return product;
  if (broadcast_shape(product.shape, call[2].shape) != product.shape)
    fail("a bias of ", shape_text(call[2].shape), " does not fit ", shape_text(product.shape));
  return beta == 0 ? product : product + scaled(beta, call[2]);
}

Value batch_normalization(Call& call) {
  const double eps = call.real("epsilon", 1e-5), momentum = call.real("momentum", 0.9);
  call.require("spatial", 1);
  call.require("training_mode", 0);
  if (call.output_count() > 1) fail("its further outputs ask for training, which is not supported");
  // ONNX's momentum is the share of the old value. Six places undo the rounding to a float.
  return batch_norm(
      call[0], {call[1], call[2], call[3], call[4], eps, std::round((1 - momentum) * 1e6) / 1e6});
}

Value group_normalization(Call& call) {
  const double eps = call.real("epsilon", 1e-5);
  const std::size_t groups = to_sizes({call.integer("num_groups")}, "num_groups", 1)[0];
  call.require("stash_type", 1);
  const Value& x = call[0];
  if (x.rank() < 2 || x.shape[1] % groups != 0) fail("its groups do not divide its channels");
  const Value grouped = reshape(x, {x.shape[0], groups, size_of(x.shape, 1) / groups});
  if (call.opset() < 21 && call[1].size() == groups)  // It had a weight for each group.
    return reshape(instance_norm(grouped, call[1], call[2], eps), x.shape);
  const Value normal = instance_norm(grouped, filled({groups}, 1), filled({groups}, 0), eps);
  return reshape(normal, x.shape) * per_channel(call[1], x) + per_channel(call[2], x);
}

/// The result, the mean, and 1 over the deviation.
Values layer_normalization(Call& call, bool centred) {
  const double eps = call.real("epsilon", 1e-5);
  const std::int64_t given = call.integer("axis", -1);
  call.require("stash_type", 1);
  const Value& x = call[0];
  const std::size_t axis = axis_in(given, x.rank());
  const auto in_rows = [&](const Value& factor) {
    if (broadcast_shape(x.shape, factor.shape) != x.shape)
      fail("a weight of ", shape_text(factor.shape), " does not fit ", shape_text(x.shape));
    return as_rows(expand(factor, with_rank(part_of(x.shape, axis), x.rank())), axis);
  };
  Value y = layer_norm(as_rows(x, axis), eps, centred) * in_rows(call[1]);
  if (!centred) return {reshape(y, x.shape)};
  if (call.has(2)) y = y + in_rows(call[2]);
  const Dims axes = counting(x.rank() - axis, axis);
  const Value mean = reduce("mean", x, axes, true);
  const Value variance = reduce("mean", map("square", {x - mean}), axes, true);
  return {reshape(y, x.shape), mean, 1.0 / map("sqrt", {variance + eps})};
}

}  // namespace

Operators reduction_operators() {
  using X = const Value&;
  using R = const Reduce&;
  return {
      {"ArgMax", [](Call& call) { return arg_extreme(call, true); }},
      {"ArgMin", [](Call& call) { return arg_extreme(call, false); }},
      {"BatchNormalization", batch_normalization},
      {"Gemm", gemm},
      {"GlobalAveragePool", global_pool("mean")},
      {"GlobalMaxPool", global_pool("amax")},
      {"GroupNormalization", group_normalization},
      {"InstanceNormalization",
       [](Call& call) {
         const double eps = call.real("epsilon", 1e-5);
         return instance_norm(call[0], call[1], call[2], eps);
       }},
      {"LayerNormalization", [](Call& call) { return layer_normalization(call, true); }},
      {"LogSoftmax", softmax_of("log_softmax")},
      {"MatMul", [](Call& call) { return matmul(call[0], call[1]); }},
      {"ReduceL1", reduction([](R r, X x) { return r("sum", map("abs", {x})); })},
      {"ReduceL2", reduction([](R r, X x) {
         return whole_if_needed(map("sqrt", {r("sum", map("square", {x}))}));
       })},
      {"ReduceLogSumExp", reduction(log_sum_exp)},
      {"ReduceMax", reduction([](R r, X x) { return r("amax", x); })},
      {"ReduceMean", reduction([](R r, X x) { return whole_if_needed(r("mean", x)); })},
      {"ReduceMin", reduction([](R r, X x) { return -r("amax", -x); })},
      {"ReduceProd", reduction([](R r, X x) { return r("prod", x); })},
      {"ReduceSum", reduction([](R r, X x) { return r("sum", x); })},
      {"ReduceSumSquare", reduction([](R r, X x) { return r("sum", map("square", {x})); })},
      {"RMSNormalization", [](Call& call) { return layer_normalization(call, false); }},
      {"Softmax", softmax_of("softmax")},
  };
}

}  // namespace tautnn::importer::onnx
