// The operations of value.hpp that compute.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "importer/graph/layers.hpp"
#include "importer/graph/tensor_names.hpp"
#include "importer/graph/value.hpp"

namespace tautnn::importer {
namespace {

using Function = double (*)(const double*);
using Operands = const double*;

double truth(bool holds) { return holds ? 1 : 0; }
double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double clamp(double x, double low, double high) { return std::min(std::max(x, low), high); }

Function function_named(std::string_view name) {
  static const std::map<std::string_view, Function> functions{
      {"+", [](Operands x) { return x[0] + x[1]; }},
      {"-", [](Operands x) { return x[0] - x[1]; }},
      {"*", [](Operands x) { return x[0] * x[1]; }},
      {"/", [](Operands x) { return x[0] / x[1]; }},
      {"<", [](Operands x) { return truth(x[0] < x[1]); }},
      {"<=", [](Operands x) { return truth(x[0] <= x[1]); }},
      {">", [](Operands x) { return truth(x[0] > x[1]); }},
      {">=", [](Operands x) { return truth(x[0] >= x[1]); }},
      {"==", [](Operands x) { return truth(x[0] == x[1]); }},
      {"!=", [](Operands x) { return truth(x[0] != x[1]); }},
      {"&&", [](Operands x) { return truth(x[0] != 0 && x[1] != 0); }},
      {"||", [](Operands x) { return truth(x[0] != 0 || x[1] != 0); }},
      {"!", [](Operands x) { return truth(x[0] == 0); }},
      {"neg", [](Operands x) { return -x[0]; }},
      {"abs", [](Operands x) { return std::abs(x[0]); }},
      {"clamp", [](Operands x) { return clamp(x[0], x[1], x[2]); }},
      {"cos", [](Operands x) { return std::cos(x[0]); }},
      {"elu", [](Operands x) { return x[0] > 0 ? x[0] : x[1] * std::expm1(x[0]); }},
      {"erf", [](Operands x) { return std::erf(x[0]); }},
      {"exp", [](Operands x) { return std::exp(x[0]); }},
      {"floor", [](Operands x) { return std::floor(x[0]); }},
      {"gelu", [](Operands x) { return x[0] * std::erfc(-x[0] / std::numbers::sqrt2) / 2; }},
      {"hardsigmoid", [](Operands x) { return clamp(x[0] / 6 + 0.5, 0, 1); }},
      {"hardswish", [](Operands x) { return x[0] * clamp(x[0] / 6 + 0.5, 0, 1); }},
      {"leaky_relu", [](Operands x) { return x[0] > 0 ? x[0] : x[1] * x[0]; }},
      {"log", [](Operands x) { return std::log(x[0]); }},
      {"maximum", [](Operands x) { return std::max(x[0], x[1]); }},
      {"minimum", [](Operands x) { return std::min(x[0], x[1]); }},
      {"mish", [](Operands x) { return x[0] * std::tanh(softplus(x[0])); }},
      {"pow", [](Operands x) { return std::pow(x[0], x[1]); }},
      {"relu", [](Operands x) { return std::max(x[0], 0.0); }},
      {"relu6", [](Operands x) { return clamp(x[0], 0, 6); }},
      {"round", [](Operands x) { return std::nearbyint(x[0]); }},  // Only for constants.
      {"sigmoid", [](Operands x) { return sigmoid(x[0]); }},
      {"silu", [](Operands x) { return x[0] * sigmoid(x[0]); }},
      {"sin", [](Operands x) { return std::sin(x[0]); }},
      {"softplus", [](Operands x) { return softplus(x[0]); }},
      {"sqrt", [](Operands x) { return std::sqrt(x[0]); }},
      {"square", [](Operands x) { return x[0] * x[0]; }},
      {"tanh", [](Operands x) { return std::tanh(x[0]); }},
      {"trunc", [](Operands x) { return std::trunc(x[0]); }},
      {"where", [](Operands x) { return x[0] != 0 ? x[1] : x[2]; }},
  };
  return functions.at(name);
}

Type result_type(const std::string& name, const Values& operands) {
  if (name.find_first_of("<>=!&|") != std::string::npos) return Type::boolean;
  return operands[name == "where" ? 1 : 0].type;
}

/// Sizes are often computed in floats, so folding must round as a run would.
Value folded(const Dims& shape, Numbers numbers, Type type) {
  if (type == Type::real) {
    for (double& number : numbers) number = static_cast<float>(number);
  }
  return {make_tensor(shape, std::move(numbers)), type};
}

Value fold_map(const std::string& name, const Values& operands, const Dims& shape) {
  const Function function = function_named(name);
  std::vector<Tensor> whole;
  for (const Value& x : operands) whole.push_back(broadcast(x, shape));
  Numbers numbers(stored_size(shape)), element(operands.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    for (std::size_t k = 0; k < whole.size(); ++k) element[k] = (*whole[k].numbers)[i];
    numbers[i] = function(element.data());
  }
  return folded(shape, std::move(numbers), result_type(name, operands));
}

/// Whether a constant can be a plain number as operand `k`.
bool is_number(const std::string& name, std::size_t k, const Value& x) {
  if (name == "&&" || name == "||" || (k == 0 && (name == "where" || name == "clamp")))
    return false;
  // Integer arithmetic needs the bytes of both operands.
  if (x.grid && (name == "+" || name == "-" || name == "*")) return false;
  return x.is_uniform() && (x.size() == 1 ? !looks_trained(x.name) : x.name.empty());
}

/// Which operand is the result as it is, or `none`.
std::size_t unchanged_operand(const std::string& name, const Values& operands) {
  const auto is = [&](std::size_t k, double number) {
    return operands[k].is_constant() && operands[k].is(number) && !operands[k].grid &&
           (name == "where" || !looks_trained(operands[k].name));
  };
  if (name == "where") return is(0, 1) ? 1 : is(0, 0) ? 2 : none;
  const bool scales = name == "*" || name == "/" || name == "pow";
  if (!scales && name != "+" && name != "-") return none;
  if (is(1, scales ? 1 : 0)) return 0;
  return (name == "*" || name == "+") && is(0, scales ? 1 : 0) ? 1 : none;
}

/// The largest goes first, then one in the file's own order, and then one with few axes.
auto claim_to_lead(const Value& x) {
  const Dims order = order_with(x);
  return std::tuple{x.size(), std::is_sorted(order.begin(), order.end()),
                    limits::rank - order.size()};
}

double fold_run(const std::string& name, const double* first, const double* end) {
  if (name == "prod") return std::accumulate(first, end, 1.0, std::multiplies{});
  const double* largest = std::max_element(first, end);
  if (name == "argmax") return static_cast<double>(largest - first);
  if (name == "amax") return first == end ? -std::numeric_limits<double>::infinity() : *largest;
  return std::accumulate(first, end, 0.0) / (name == "mean" ? static_cast<double>(end - first) : 1);
}

}  // namespace

double evaluate(std::string_view name, const Numbers& operands) {
  return function_named(name)(operands.data());
}

Value map(const std::string& name, const Values& operands) {
  Dims shape;
  for (const Value& x : operands) shape = broadcast_shape(shape, x.shape);
  const Type type = result_type(name, operands);
  if (size_of(shape) == 0) return {filled(shape, 0), type};
  Graph* graph = graph_of(operands);
  if (graph == nullptr) return fold_map(name, operands, shape);
  if (const std::size_t k = unchanged_operand(name, operands); k != none)
    return as(type, expand(operands[k], shape));

  // One operand keeps its order in memory, and the others follow it.
  Values aligned;
  Value lead;
  Dims varying(shape.size(), 1);
  for (const Value& x : operands) {
    aligned.push_back(reshape(x, with_rank(x.shape, shape.size())));
    if (x.is_constant()) continue;
    if (lead.is_constant() || claim_to_lead(aligned.back()) > claim_to_lead(lead))
      lead = aligned.back();
    varying = broadcast_shape(varying, x.shape);
  }
  lead.shape = shape;
  const Dims order = order_with(lead);

  Node node{.kind = Kind::map, .name = name};
  for (const Value& x : aligned) {
    const std::size_t k = node.operands.size();
    if (x.is_constant() && is_number(name, k, x) && (x.size() == 1 || varying == shape)) {
      node.operands.push_back(graph->add({.kind = Kind::number, .number = x.numbers->front()}));
      continue;
    }
    Dims own = order;
    while (x.is_constant() && !own.empty() && x.shape[own.front()] == 1) own.erase(own.begin());
    node.operands.push_back(arrange(*graph, x, own));
  }
  return add_result(*graph, std::move(node), shape, order, type);
}

Value reduce(const std::string& name, const Value& x, Dims axes, bool keepdim) {
  const Type type = name == "argmax" ? Type::whole : x.type;
  std::sort(axes.begin(), axes.end());
  Dims kept = counting(x.rank()), ones = x.shape;
  for (const std::size_t axis : axes) {
    std::erase(kept, axis);
    ones[axis] = 1;
  }
  const Dims shape = keepdim ? ones : picked(x.shape, kept);
  const std::size_t run = size_of(picked(x.shape, axes));
  if (x.is_constant()) {
    const Tensor runs = permuted(x, chained(kept, axes));
    Numbers numbers(stored_size(shape));
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i] =
          fold_run(name, runs.numbers->data() + i * run, runs.numbers->data() + (i + 1) * run);
    return folded(shape, std::move(numbers), type);
  }
  if (run == 1) return name == "argmax" ? Value{filled(shape, 0), type} : reshape(x, shape);
  if (name == "prod") fail("a product over an axis is only supported for constants");

  const Dims order = order_with(x);
  Node node{.name = name, .operands = {arrange(*x.graph, x, order)}, .options = {"keepdim"}};
  for (std::size_t own = 0; own < order.size(); ++own) {
    if (index_of(axes, order[own]) != none) node.axes.push_back(own);
  }
  Value y = add_result(*x.graph, std::move(node), ones, order, type);
  if (keepdim) return y;
  y.shape = shape;
  for (std::size_t& axis : y.held) axis = index_of(kept, axis);
  return y;
}

Value softmax(const std::string& name, const Value& x, std::size_t axis) {
  if (x.is_constant()) {
    const Value shifted = x - reduce("amax", x, {axis}, true), powers = map("exp", {shifted});
    const Value total = reduce("sum", powers, {axis}, true);
    return name == "softmax" ? powers / total : shifted - map("log", {total});
  }
  const Dims order = order_with(x, {axis});
  const Node node{
      .name = name, .operands = {arrange(*x.graph, x, order)}, .axes = {index_of(order, axis)}};
  return add_result(*x.graph, node, x.shape, order);
}

Value matmul(const Value& a, const Value& b) {
  if (a.rank() == 0 || b.rank() == 0 ||
      a.shape.back() != b.shape[b.rank() - (b.rank() > 1 ? 2 : 1)])
    fail("it cannot multiply ", shape_text(a.shape), " by ", shape_text(b.shape));
  if (b.rank() == 1) {
    return reshape(matmul(a, reshape(b, {b.size(), 1})), part_of(a.shape, 0, a.rank() - 1));
  }
  if (a.rank() == 1) {
    const Value row = matmul(reshape(a, {1, a.size()}), b);
    return reshape(row, without(row.shape, row.rank() - 2));
  }
  const std::size_t rank = std::max(a.rank(), b.rank()), rows = rank - 2, columns = rank - 1;
  const Value left = reshape(a, with_rank(a.shape, rank)),
              right = reshape(b, with_rank(b.shape, rank));
  Graph* graph = graph_of({a, b});
  if (graph == nullptr || a.size() == 0 || b.size() == 0) {
    const Value terms = reshape(left, with_inserted(left.shape, rank, 1)) *
                        reshape(right, with_inserted(right.shape, rows, 1));
    return reduce("sum", terms, {columns}, false);
  }
  if (b.is_constant() && b.is_finite() && size_of(right.shape, 0, rows) == 1)
    return as(a.type, linear(left, transpose(reshape(b, part_of(right.shape, rows)), 0, 1)));

  const Dims stack = broadcast_shape(part_of(left.shape, 0, rows), part_of(right.shape, 0, rows));
  const Dims shape = chained(stack, {left.shape[rows], right.shape[columns]});
  Dims order = counting(rank);
  std::erase_if(order, [&](std::size_t axis) { return axis < rows && shape[axis] == 1; });
  const Node node{.name = "matmul",
                  .operands = {arrange(*graph, left, order), arrange(*graph, right, order)}};
  return add_result(*graph, node, shape, order, a.type);
}

}  // namespace tautnn::importer
