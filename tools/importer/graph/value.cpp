#include "importer/graph/value.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tautnn::importer {
namespace {

/// All axes but the batch. That is the first, or the second of a recurrent layer's three.
Dims sample_axes(const Dims& shape) {
  const std::size_t first_single = index_of(shape, 1);
  const bool is_batch = first_single == 0 || (first_single == 1 && shape.size() == 3);
  return without(counting(shape.size()), is_batch ? first_single : none);
}

Id add_finite(Graph& graph, const Tensor& tensor) {
  constexpr std::size_t most_axes = 4;  // Of a Parameter or Buffer.
  Tensor stored = tensor;
  if (stored.shape.size() > most_axes) stored.shape = {tensor.numbers->size()};
  const Id id = graph.add({.kind = Kind::tensor, .shape = stored.shape, .tensors = {{"", stored}}});
  if (stored.shape == tensor.shape) return id;
  return graph.add({.name = "reshape", .operands = {id}, .shape = tensor.shape});
}

/// Stored weights are finite, so an attention mask's infinities come from `where`.
Id add_constant(Graph& graph, const Tensor& tensor) {
  if (tensor.is_finite()) return add_finite(graph, tensor);
  Numbers finite = *tensor.numbers;
  for (double& number : finite) {
    if (std::isnan(number)) fail("the constant ", in_quotes(tensor.name), " holds a NaN");
    if (std::isinf(static_cast<float>(number))) number = 0;
  }
  Id id = add_finite(graph, make_tensor(tensor.shape, std::move(finite), tensor.name));
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const float special : {-infinity, infinity}) {
    Numbers marks = *tensor.numbers;
    for (double& number : marks) number = static_cast<float>(number) == special ? 1 : 0;
    const Tensor mask = make_tensor(tensor.shape, std::move(marks), "infinities");
    if (mask.is(0)) continue;
    const Id where = add_finite(graph, mask);
    const Id number = graph.add({.kind = Kind::number, .number = special});
    id = graph.add(
        {.kind = Kind::map, .name = "where", .operands = {where, number, id}, .shape = mask.shape});
  }
  return id;
}

}  // namespace

Value add_input(Graph& graph, const std::string& name, const Dims& shape, Type type,
                std::size_t free_axis) {
  const Dims order = sample_axes(shape);
  Node node{.kind = Kind::input};
  if (free_axis != none) node.axes = {index_of(order, free_axis)};
  Value x = add_result(graph, std::move(node), shape, order, type);
  graph.inputs.push_back(
      {name, free_axis == none ? shape : with_replaced(shape, free_axis, none), x.id});
  return x;
}

void add_output(Graph& graph, const std::string& name, const Value& x) {
  if (x.size() == 0) fail("the output ", in_quotes(name), " has no elements");
  graph.outputs.push_back(
      {name, x.shape, arrange(graph, x, sample_axes(x.shape)), x.type == Type::text});
}

Dims order_with(const Value& x, const Dims& more) {
  Dims order = x.held;
  std::erase(order, none);
  for (std::size_t axis = 0; axis < x.rank(); ++axis) {
    const bool is_needed = x.shape[axis] != 1 || index_of(more, axis) != none;
    if (!is_needed || index_of(order, axis) != none) continue;
    order.insert(std::find_if(order.begin(), order.end(), [&](auto a) { return a > axis; }), axis);
  }
  return order;
}

Id arrange(Graph& graph, const Value& x, const Dims& order) {
  const Dims shape = picked(x.shape, order);
  if (x.is_constant()) {
    Dims all = order;
    for (std::size_t axis = 0; axis < x.rank(); ++axis) {
      if (index_of(order, axis) == none) all.push_back(axis);
    }
    Tensor tensor = permuted(x, all);
    tensor.shape = shape;
    return add_constant(graph, tensor);
  }

  // Axes of size 1 stay where they are, since moving them is only a reshape.
  const Dims own = picked(x.shape, x.held);
  Dims moves = counting(own.size());
  std::size_t place = 0;
  for (const std::size_t axis : order) {
    if (x.shape[axis] == 1) continue;
    while (own[place] == 1) ++place;
    moves[place++] = index_of(x.held, axis);
  }
  Id id = x.id;
  if (!std::is_sorted(moves.begin(), moves.end())) {
    if (std::is_permutation(order.begin(), order.end(), x.held.begin(), x.held.end())) {
      for (std::size_t i = 0; i < order.size(); ++i) moves[i] = index_of(x.held, order[i]);
    }
    id = graph.add(
        {.name = "permute", .operands = {id}, .shape = picked(own, moves), .axes = moves});
  }
  if (graph.nodes[id].shape == shape) return id;
  return graph.add({.name = "reshape", .operands = {id}, .shape = shape});
}

Value add_result(Graph& graph, Node node, const Dims& shape, const Dims& order, Type type) {
  size_of(shape);
  node.shape = picked(shape, order);
  Value view;
  view.shape = shape;
  view.type = type;
  view.graph = &graph;
  view.id = graph.add(std::move(node));
  view.held = order;
  return view;
}

Graph* graph_of(const Values& values) {
  for (const Value& x : values) {
    if (!x.is_constant()) return x.graph;
  }
  return nullptr;
}

Graph& graph_for_layer(const Value& x) {
  if (x.is_constant()) fail("its input is a constant, and this layer is not folded");
  return *x.graph;
}

}  // namespace tautnn::importer
