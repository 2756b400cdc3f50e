// The operators that treat each element alone.
#include <cmath>
#include <numbers>

#include "importer/graph/layers.hpp"
#include "importer/onnx/file.hpp"
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

auto unary(const char* name) {
  return [name](Call& call) { return map(name, {call[0]}); };
}

auto binary(const char* name) {
  return [name](Call& call) { return map(name, {call[0], call[1]}); };
}

/// Floats do not wrap around.
Value without_wrapping(const Value& x) {
  if (may_wrap(x.type)) fail("arithmetic on narrow or unsigned integers is not supported");
  return x;
}

auto arithmetic(const char* name) {
  return [name](Call& call) { return map(name, {without_wrapping(call[0]), call[1]}); };
}

Value of_all(Call& call, const char* name) {
  const Values inputs = call.inputs();
  Value result = inputs[0];
  for (std::size_t k = 1; k < inputs.size(); ++k) result = map(name, {result, inputs[k]});
  return result;
}

Value divide(Call& call) {
  const Value quotient = call[0] / call[1];
  return call[0].type == Type::real ? quotient : map("trunc", {quotient});
}

Value power(Call& call) {
  Value result = map("pow", {without_wrapping(call[0]), call[1]});
  if (result.type == Type::real) return result;
  if (!result.is_constant()) fail("a power of integers is only supported for constants");
  return map("trunc", {result});
}

Value modulo(Call& call) {
  const bool follows_dividend = call.flag("fmod");
  const Value &a = call.constant(0, "dividend"), &b = call.constant(1, "divisor");
  const Dims shape = broadcast_shape(a.shape, b.shape);
  const Tensor divisors = broadcast(b, shape);
  Numbers rests = *broadcast(a, shape).numbers;
  for (std::size_t i = 0; i < rests.size(); ++i) {
    const double divisor = (*divisors.numbers)[i];
    rests[i] = std::fmod(rests[i], divisor);
    if (!follows_dividend && rests[i] * divisor < 0) rests[i] += divisor;
  }
  return {make_tensor(shape, std::move(rests)), a.type};
}

Value clip(Call& call) {
  const auto bound = [&](const std::string& name, std::size_t input) -> std::optional<Value> {
    if (call.has(name)) return call.real(name);
    if (call.has(input)) return reshape(call[input], {});
    return {};
  };
  const auto low = bound("min", 1), high = bound("max", 2);
  if (low && high) return map("clamp", {call[0], *low, *high});
  if (low) return map("maximum", {call[0], *low});
  return high ? map("minimum", {call[0], *high}) : call[0];
}

/// The library's functions take a positive alpha, as a template argument.
Value activation_with(Call& call, const std::string& name, double usual) {
  const double alpha = call.real("alpha", usual);
  const Value& x = call[0];
  if (alpha > 0 && alpha < 1e6) return map(name, {x, alpha});
  return map("where", {map(">", {x, 0.0}), x, alpha * (name == "elu" ? map("elu", {x, 1.0}) : x)});
}

Value gelu(Call& call) {
  if (call.choice("approximate", {"none", "tanh"}) == "none") return map("gelu", {call[0]});
  return approximate_gelu(call[0]);
}

/// In inference, which is all that a file without `training_mode` does.
Value dropout(Call& call) {
  call.real("ratio", 0);
  call.integer("seed", 0);
  call.pass_over(1);
  if (call.has(2) && !call.constant(2, "training_mode").is(0))
    fail("training_mode is not supported");
  return call[0];
}

}  // namespace

Value cast(const Value& x, Type to) {
  if (to == Type::other || x.type == Type::text)
    fail("a cast between these types is not supported");
  if (x.type == Type::half) return cast(as(Type::real, x), to);
  if (to == Type::boolean && x.type != to) return map("!=", {x, 0.0});
  if (may_wrap(to) && x.type != Type::real && x.type != Type::boolean)
    fail("a cast that may wrap around is not supported");
  return as(to, x.type == Type::real && to != Type::real ? map("trunc", {x}) : x);
}

Value approximate_gelu(const Value& x) {
  const Value inner = std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * map("pow", {x, 3.0}));
  return 0.5 * x * (1.0 + map("tanh", {inner}));
}

Operators elementwise_operators() {
  return {
      {"Abs", unary("abs")},
      {"Add", arithmetic("+")},
      {"And", binary("&&")},
      {"Cast",
       [](Call& call) {
         call.flag("saturate");  // Only for floats of 8 bits.
         const Type to = type_from(call.integer("to"));
         return cast(call.of_any_type(0), to);
       }},
      {"CastLike",
       [](Call& call) {
         call.flag("saturate");
         return cast(call[0], call[1].type);
       }},
      {"Ceil", [](Call& call) { return -map("floor", {-call[0]}); }},
      {"Celu",
       [](Call& call) {
         const double alpha = call.real("alpha", 1);
         return alpha * map("elu", {call[0] / alpha, 1.0});
       }},
      {"Clip", clip},
      {"Cos", unary("cos")},
      {"Div", divide},
      {"Dropout", dropout},
      {"Elu", [](Call& call) { return activation_with(call, "elu", 1); }},
      {"Equal", binary("==")},
      {"Erf", unary("erf")},
      {"Exp", unary("exp")},
      {"Floor", unary("floor")},
      {"Gelu", gelu},
      {"Greater", binary(">")},
      {"GreaterOrEqual", binary(">=")},
      {"HardSigmoid",
       [](Call& call) {
         const double alpha = call.real("alpha", 0.2), beta = call.real("beta", 0.5);
         return map("clamp", {alpha * call[0] + beta, 0.0, 1.0});
       }},
      {"HardSwish", unary("hardswish")},
      {"IsNaN", [](Call& call) { return map("!=", {call[0], call[0]}); }},
      {"LeakyRelu", [](Call& call) { return activation_with(call, "leaky_relu", 0.01); }},
      {"Less", binary("<")},
      {"LessOrEqual", binary("<=")},
      {"Log", unary("log")},
      {"Max", [](Call& call) { return of_all(call, "maximum"); }},
      {"Min", [](Call& call) { return of_all(call, "minimum"); }},
      {"Mish", unary("mish")},
      {"Mod", modulo},
      {"Mul", arithmetic("*")},
      {"Neg", unary("neg")},
      {"Not", unary("!")},
      {"Or", binary("||")},
      {"Pow", power},
      {"PRelu", [](Call& call) { return prelu(call[0], call[1]); }},
      {"Reciprocal", [](Call& call) { return 1.0 / call[0]; }},
      {"Relu", unary("relu")},
      {"Selu",
       [](Call& call) {
         const double gamma = call.real("gamma", 1.05070102214813232421875);
         return gamma * activation_with(call, "elu", 1.67326319217681884765625);
       }},
      {"Sigmoid", unary("sigmoid")},
      {"Sin", unary("sin")},
      {"Softplus", unary("softplus")},
      {"Softsign", [](Call& call) { return call[0] / (1.0 + map("abs", {call[0]})); }},
      {"Sqrt", unary("sqrt")},
      {"Sub", arithmetic("-")},
      {"Sum", [](Call& call) { return of_all(call, "+"); }},
      {"Tanh", unary("tanh")},
      {"Where", [](Call& call) { return map("where", {call[0], call[1], call[2]}); }},
  };
}

}  // namespace tautnn::importer::onnx
