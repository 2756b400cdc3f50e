// GRU, LSTM and attention.
#include <cmath>
#include <limits>

#include "importer/graph/layers.hpp"
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

struct Cell {
  const char* name;
  /// For each of PyTorch's gates, its place among ONNX's.
  Dims gates;
  std::string activations;
  std::size_t state_parts;
};

/// [directions, gates * hidden, ...] with the gates in PyTorch's order.
Tensor reordered(const Value& weights, const Dims& shape, const Cell& cell) {
  if (weights.shape != shape)
    fail("expected weights of ", shape_text(shape), ", found ", shape_text(weights.shape));
  const std::size_t count = cell.gates.size();
  const Value by_gate = reshape(weights, {shape[0], count, size_of(shape, 1) / count});
  return reshape(take(by_gate, 1, cell.gates), shape);
}

Recurrent layer_of(Call& call, const Cell& cell, std::size_t directions, std::size_t features) {
  const Value& on_state = call.constant(2, "recurrent weight");
  const std::size_t hidden = on_state.shape[axis_in(2, on_state.rank())];
  const std::size_t rows = cell.gates.size() * hidden;
  if (call.integer("hidden_size", to_signed(hidden)) != to_signed(hidden))
    fail("its hidden_size is not that of its weights");
  Recurrent layer{cell.name,
                  reordered(call.constant(1, "weight"), {directions, rows, features}, cell),
                  reordered(on_state, {directions, rows, hidden}, cell),
                  {},
                  {},
                  {}};
  if (call.has(3)) {
    const Value biases = reshape(call.constant(3, "bias"), {directions, 2 * rows});
    layer.bias_ih = reordered(slice(biases, 1, 0, rows), {directions, rows}, cell);
    layer.bias_hh = reordered(slice(biases, 1, rows, rows), {directions, rows}, cell);
  }
  return layer;
}

Values recurrence(Call& call, const Cell& cell, std::vector<std::string> options) {
  const std::string direction = call.choice("direction", {"forward", "reverse", "bidirectional"});
  const std::size_t directions = direction == "bidirectional" ? 2 : 1;
  const std::string activations =
      cell.activations + (directions == 2 ? ", " + cell.activations : "");
  call.choice("activations", {activations.c_str()});
  if (call.has("clip")) fail("clip is not supported");
  const bool is_batch_first = call.flag("layout");
  const auto batch_first = [&](const Value& x) {
    if (x.rank() != 3) fail("expected three axes, found ", shape_text(x.shape));
    return is_batch_first ? x : transpose(x, 0, 1);
  };
  const auto in_direction = [&](const Value& x) {
    return direction == "reverse" ? slice(x, 1, x.shape[1] - 1, x.shape[1], -1) : x;
  };

  const Value x = in_direction(batch_first(call[0]));
  const std::size_t samples = x.shape[0], steps = x.shape[1];
  if (call.has(4) && !call.constant(4, "sequence_lens").is(static_cast<double>(steps)))
    fail("sequences that are shorter than the input are not supported");
  Recurrent layer = layer_of(call, cell, directions, x.shape[2]);
  layer.options = std::move(options);
  const Dims state_shape{samples, directions, layer.weight_hh.shape[2]};
  Values states;
  for (std::size_t input = 5; states.size() < cell.state_parts; ++input) {
    states.push_back(call.has(input) ? batch_first(call[input]) : Value{filled(state_shape, 0)});
    if (states.back().shape != state_shape)
      fail("a state of ", shape_text(call[input].shape), " does not fit");
  }

  Values results = recurrent(x, states, layer);
  results[0] = reshape(in_direction(results[0]), with_inserted(state_shape, 1, steps));
  if (!is_batch_first) results[0] = permute(results[0], {1, 2, 0, 3});
  for (std::size_t k = 1; k < results.size(); ++k) results[k] = batch_first(results[k]);
  return results;
}

Values gru(Call& call) {
  std::vector<std::string> options;
  if (!call.flag("linear_before_reset")) options = {"ResetBefore"};
  return recurrence(call, {"GRU", {1, 0, 2}, "Sigmoid, Tanh", 1}, options);
}

Values lstm(Call& call) {
  call.require("input_forget", 0);
  if (call.has(7) && !call.constant(7, "peephole weight").is(0))
    fail("peepholes are not supported");
  return recurrence(call, {"LSTM", {0, 2, 3, 1}, "Sigmoid, Tanh, Tanh", 2}, {});
}

/// [samples, heads, tokens, size], from that or from [samples, tokens, heads * size].
Value by_head(const Value& x, std::int64_t heads) {
  if (x.rank() == 4) return x;
  if (x.rank() != 3 || heads < 1) fail("it cannot tell the heads of ", shape_text(x.shape));
  const Dims shape{x.shape[0], x.shape[1], to_size(heads), x.shape[2] / to_size(heads)};
  return transpose(reshape(x, shape), 1, 2);
}

/// Several of the query's heads may share one of the key's.
Value with_heads(const Value& x, std::size_t heads) {
  if (x.shape[1] == 0 || heads % x.shape[1] != 0) fail("its numbers of heads do not fit");
  Dims sources = counting(heads);
  for (std::size_t& head : sources) head /= heads / x.shape[1];
  return take(x, 1, sources);
}

Value attention(Call& call) {
  const bool is_causal = call.flag("is_causal");
  if (call.real("softcap", 0) != 0) fail("softcap is not supported");
  if (call.has(4) || call.has(5)) fail("past keys and values are not supported");
  call.integer("qk_matmul_output_mode", 0);  // Only for the fourth output, which is refused.
  call.require("softmax_precision", 1);
  const std::int64_t shared_heads = call.integer("kv_num_heads", 0);
  const Value query = by_head(call[0], call.integer("q_num_heads", 0));
  const Value key = with_heads(by_head(call[1], shared_heads), query.shape[1]);
  const Value value = with_heads(by_head(call[2], shared_heads), query.shape[1]);

  const double scale = call.real("scale", 1 / std::sqrt(static_cast<double>(query.shape[3])));
  Value scores = matmul(query, transpose(key, 2, 3)) * scale;
  const auto only_where = [&](const Value& allowed) {
    return map("where", {allowed, scores, -std::numeric_limits<double>::infinity()});
  };
  if (call.has(3)) {
    if (broadcast_shape(scores.shape, call[3].shape) != scores.shape) fail("its mask does not fit");
    scores = call[3].type == Type::boolean ? only_where(call[3]) : scores + call[3];
  }
  if (is_causal) {
    const Value rows = reshape(positions_up_to(query.shape[2]), {query.shape[2], 1});
    scores = only_where(map("<=", {positions_up_to(key.shape[2]), rows}));
  }
  Value y = matmul(softmax("softmax", scores, 3), value);
  if (call[0].rank() == 4) return y;
  return reshape(transpose(y, 1, 2), {y.shape[0], y.shape[2], y.shape[1] * y.shape[3]});
}

}  // namespace

Operators sequence_operators() { return {{"Attention", attention}, {"GRU", gru}, {"LSTM", lstm}}; }

}  // namespace tautnn::importer::onnx
