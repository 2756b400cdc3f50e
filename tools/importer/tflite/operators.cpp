// What all operators share, and those that treat elements alone or reduce them.
#include "importer/tflite/operators.hpp"

#include <algorithm>

#include "importer/graph/quantization.hpp"
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::tflite {
namespace {

auto formula(Value (*of)(const Value&)) {
  return [of](Call& call) { return of(call[0]); };
}

auto fused(const char* type) {
  return [type](Call& call) { return finished(call, as_onnx(type)(call)[0]); };
}

Value reduced(Call& call, const char* name, const Value& x) {
  const bool keepdim = call.flag("keepdims");
  std::set<std::size_t> axes;  // One may be named twice.
  for (const std::int64_t axis : call.integers(1, "axes")) axes.insert(axis_in(axis, x.rank()));
  return reduce(name, x, {axes.begin(), axes.end()}, keepdim);
}

auto reduction(const char* name) {
  return [name](Call& call) { return reduced(call, name, call[0]); };
}

Value mean(Call& call) {
  if (call[0].type != Type::real) fail("a mean of integers is not supported");
  return reduced(call, "mean", call[0]);
}

Value position_of_largest(Call& call, const Value& x) {
  if (call[1].size() != 1 || x.size() == 0) fail("it needs one axis, which is not empty");
  return reduced(call, "argmax", x);
}

Value softmax_of(const char* name, const Value& x) {
  return softmax(name, x, axis_in(-1, x.rank()));
}

Value l2_normalization(Call& call) {
  const Value& x = call[0];
  const Value sum = reduce("sum", map("square", {x}), {axis_in(-1, x.rank())}, true);
  return finished(call, x / map("maximum", {map("sqrt", {sum}), 1e-6}));
}

/// A condition of one axis chooses along the first.
Value select(Call& call) {
  Dims shape = call[0].shape;
  if (shape.size() == 1) shape.resize(std::max<std::size_t>(call[1].rank(), 1), 1);
  return map("where", {reshape(call[0], shape), call[1], call[2]});
}

/// On bytes, it is made of operations that an int8 model has. One term of the sum is always zero,
/// and the other is rounded as TFLite rounds it.
Value prelu(Call& call) {
  const Value &x = call[0], &slopes = call[1];
  const std::optional<Grid> grid = grid_of(x);
  const std::optional<Coding>& result = call.result().coding;
  if (!grid || !slopes.is_constant() || !slopes.grid || !result) return as_onnx("PRelu")(call)[0];
  const double lowest = grid->scale * static_cast<double>(-128 - grid->zero_point);
  const Value above = fake_quantize(map("relu", {x}), *grid),
              below = fake_quantize(map("clamp", {x, lowest, 0.0}), *grid);
  return fake_quantize(above, result->grid) + fake_quantize(below * slopes, result->grid);
}

/// On bytes, one operand is moved by how far the first exceeds the second. That is from 0 to 255
/// steps, so nothing is rounded.
auto extreme(bool is_max) {
  return [is_max](Call& call) {
    const Value &a = call[0], &b = call[1];
    const std::optional<Grid> grid = grid_of(a);
    const std::optional<Coding>& result = call.result().coding;
    if (!grid || grid_of(b) != grid || !result || result->grid != grid)
      return as_onnx(is_max ? "Max" : "Min")(call)[0];
    const Value excess = fake_quantize(map("relu", {a - b}), {grid->scale, -128});
    return is_max ? b + excess : a - excess;
  };
}

Operators own_operators() {
  using X = const Value&;
  return {
      {"ADD", fused("Add")},
      {"ARG_MAX", [](Call& call) { return position_of_largest(call, call[0]); }},
      {"ARG_MIN", [](Call& call) { return position_of_largest(call, -call[0]); }},
      {"CAST", [](Call& call) { return onnx::cast(call[0], call.result().type); }},
      {"DEQUANTIZE", formula([](X x) { return x; })},
      {"DIV", fused("Div")},
      {"FLOOR_DIV", [](Call& call) { return map("floor", {call[0] / call[1]}); }},
      {"GELU",
       [](Call& call) {
         return call.flag("approximate") ? onnx::approximate_gelu(call[0]) : map("gelu", {call[0]});
       }},
      {"L2_NORMALIZATION", l2_normalization},
      {"LEAKY_RELU",
       [](Call& call) { return as_onnx(call.has("alpha") ? "LeakyRelu" : "Relu")(call); }},
      {"LOG_SOFTMAX", formula([](X x) { return softmax_of("log_softmax", x); })},
      {"MAXIMUM", extreme(true)},
      {"MEAN", mean},
      {"MINIMUM", extreme(false)},
      {"MUL", fused("Mul")},
      {"NOT_EQUAL", [](Call& call) { return map("!=", {call[0], call[1]}); }},
      {"PRELU", prelu},
      {"QUANTIZE", formula([](X x) { return x; })},
      {"READ_VARIABLE", formula([](X x) { return x; })},
      {"REDUCE_ALL",
       [](Call& call) { return map("!", {reduced(call, "amax", map("!", {call[0]}))}); }},
      {"REDUCE_ANY", reduction("amax")},
      {"REDUCE_MAX", reduction("amax")},
      {"REDUCE_MIN", [](Call& call) { return -reduced(call, "amax", -call[0]); }},
      {"REDUCE_PROD", reduction("prod")},
      {"RELU_0_TO_1", formula([](X x) { return map("clamp", {x, 0.0, 1.0}); })},
      {"RELU_N1_TO_1", formula([](X x) { return map("clamp", {x, -1.0, 1.0}); })},
      {"RELU6", formula([](X x) { return map("relu6", {x}); })},
      {"RSQRT", formula([](X x) { return 1.0 / map("sqrt", {x}); })},
      {"SELECT", select},
      {"SOFTMAX", [](Call& call) { return softmax_of("softmax", call[0] * call.real("beta", 0)); }},
      {"SQUARE", formula([](X x) { return map("square", {x}); })},
      {"SQUARED_DIFFERENCE", [](Call& call) { return map("square", {call[0] - call[1]}); }},
      {"SUB", fused("Sub")},
      {"SUM", reduction("sum")},
  };
}

Operators all_operators() {
  Operators all = own_operators();
  all.merge(move_operators());
  all.merge(window_operators());
  const std::map<std::string, std::string> same{
      {"ABS", "Abs"},
      {"ADD_N", "Sum"},
      {"BROADCAST_TO", "Expand"},
      {"CEIL", "Ceil"},
      {"COS", "Cos"},
      {"ELU", "Elu"},
      {"EQUAL", "Equal"},
      {"EXP", "Exp"},
      {"EXPAND_DIMS", "Unsqueeze"},
      {"FLOOR", "Floor"},
      {"FLOOR_MOD", "Mod"},
      {"GATHER_ND", "GatherND"},
      {"GREATER", "Greater"},
      {"GREATER_EQUAL", "GreaterOrEqual"},
      {"HARD_SWISH", "HardSwish"},
      {"LESS", "Less"},
      {"LESS_EQUAL", "LessOrEqual"},
      {"LOG", "Log"},
      {"LOGICAL_AND", "And"},
      {"LOGICAL_NOT", "Not"},
      {"LOGICAL_OR", "Or"},
      {"LOGISTIC", "Sigmoid"},
      {"NEG", "Neg"},
      {"POW", "Pow"},
      {"RANGE", "Range"},
      {"RELU", "Relu"},
      {"SELECT_V2", "Where"},
      {"SHAPE", "Shape"},
      {"SIN", "Sin"},
      {"SQRT", "Sqrt"},
      {"SQUEEZE", "Squeeze"},
      {"TANH", "Tanh"},
      {"TILE", "Tile"},
  };
  for (const auto& [name, type] : same) all.emplace(name, as_onnx(type));
  return all;
}

/// What to do about the unsupported operators that converters often write.
const char* advice_for(const std::string& type) {
  if (type == "WHILE" || type.ends_with("LSTM") || type.ends_with("RNN") ||
      type.starts_with("CUSTOM FlexTensorList"))
    return "; give a Keras recurrent layer unroll=True, or export it to ONNX";
  if (type == "CUSTOM ethos-u" || type == "CUSTOM edgetpu-custom-op")
    return "; import the file as it was before that accelerator's compiler";
  return "";
}

Value on_grid(const Value& y, const Declaration& declared) {
  return declared.coding ? fake_quantize(y, declared.coding->grid) : y;
}

}  // namespace

Operators::mapped_type as_onnx(const std::string& type) { return *onnx::find_operator(type); }

Value finished(Call& call, const Value& y) {
  const std::int64_t activation = call.integer("activation", 0);
  if (activation < 0 || activation > 3) fail("its fused activation is no ReLU or clamp");
  return on_grid(activation == 0   ? y
                 : activation == 2 ? map("clamp", {y, -1.0, 1.0})
                                   : map(activation == 1 ? "relu" : "relu6", {y}),
                 call.result());
}

Values convert(const Operation& operation, Call& call) {
  static const Operators operators = all_operators();
  const auto found = operators.find(operation.type);
  if (found == operators.end()) fail("this operator is not supported", advice_for(operation.type));
  for (const auto* declarations : {&operation.operands, &operation.results}) {
    for (const Declaration& each : *declarations) {
      if (each.type == Type::other && !each.name.empty())
        fail(in_quotes(each.name), " ", each.oddity, ", which is not supported");
      if (each.coding && operation.type == "CAST") fail("it casts quantised bytes");
    }
  }
  Values results = found->second(call);
  if (results.size() != operation.results.size()) fail("it has the wrong number of outputs");
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Declaration& declared = operation.results[k];
    if ((results[k].type == Type::real) != (declared.type == Type::real))
      fail("it mixes plain integers with real numbers");
    results[k] = on_grid(as(declared.type, results[k]), declared);
  }
  return results;
}

}  // namespace tautnn::importer::tflite
