// The graph comes with some fixed length. This follows that axis through it, and takes it out of
// each shape.
#include <algorithm>
#include <utility>

#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

class Converter {
 public:
  explicit Converter(const Graph& graph) : from_(graph), time_(graph.nodes.size(), none) {}

  Graph convert() {
    for (Id id = 0; id < from_.nodes.size(); ++id) places_.push_back(add(id));
    to_.inputs = from_.inputs;
    to_.outputs = from_.outputs;
    for (Port& port : to_.inputs) port.id = places_[port.id];
    for (Port& port : to_.outputs) {
      if (time_[port.id] != none) port.shape[index_of(port.shape, steps_)] = none;
      port.id = places_[port.id];
    }
    simplify(to_);
    return std::move(to_);
  }

 private:
  [[noreturn]] static void refuse(const Node& node, const char* what) {
    fail(node.name, node.origin.path.empty() ? "" : " in " + in_quotes(node.origin.path), " ",
         what);
  }

  static void expect(bool holds, const Node& node) {
    if (!holds) refuse(node, "does not work step by step along it");
  }

  Id add(Id id) {
    Node node = from_.nodes[id];
    const std::vector<Id> operands = std::exchange(node.operands, picked(places_, node.operands));
    if (node.kind == Kind::input) {
      if (node.axes.empty()) fail("another input lacks it");
      steps_ = node.shape[node.axes[0]];
      return add_timed(id, node, std::exchange(node.axes, {})[0]);
    }
    const auto timed = std::find_if(operands.begin(), operands.end(),
                                    [&](Id operand) { return time_[operand] != none; });
    if (timed == operands.end() || node.kind == Kind::part) return to_.add(node);

    const std::size_t t = time_[*timed];
    const Dims& shape = from_.nodes[*timed].shape;
    for (const Id operand : operands) {
      if (from_.nodes[operand].batched) {
        if (time_[operand] != t) refuse(node, "joins the steps with something else");
      } else if (node.kind != Kind::layer) {
        drop_time(node, operand, shape.size() - t);
      }
    }
    if (node.kind == Kind::layer) return add_layer(id, node, t, shape.size());
    if (index_of(node.axes, t) != none && node.name != "permute" && node.name != "stack")
      return add_last_step(node, t);
    expect(node.name != "matmul", node);
    return add_timed(id, node, moved_time(from_.nodes[id], node, t, shape.size()));
  }

  /// A constant beside a time series must be the same at all steps. Its axes count from the end.
  void drop_time(const Node& reader, Id constant, std::size_t from_end) {
    const Dims& shape = from_.nodes[constant].shape;
    if (shape.size() < from_end) return;
    Node& node = to_.nodes[places_[constant]];
    expect(shape[shape.size() - from_end] == 1 && node.kind == Kind::tensor, reader);
    node.shape = node.tensors[""].shape = without(shape, shape.size() - from_end);
  }

  /// Where a map or function leaves the steps. Renumbers its axes.
  std::size_t moved_time(const Node& original, Node& node, std::size_t t, std::size_t rank) const {
    if (node.name == "reshape") {
      for (std::size_t axis = 0; axis < node.shape.size(); ++axis) {
        if (source_axis(from_, original, axis) == t) return axis;
      }
      refuse(node, "mixes the steps with another axis");
    }
    std::size_t result = t;
    if (node.name == "stack") {
      result = t += node.axes[0] <= t ? 1 : 0;
    } else if (node.name == "permute") {
      result = index_of(node.axes, t);
      std::erase(node.axes, t);
    } else if (node.shape.size() < rank) {
      for (const std::size_t axis : node.axes) result -= axis < t ? 1 : 0;
    } else if (node.name == "pad") {
      const auto first = node.sizes.begin() + to_signed(2 * t);
      node.sizes.erase(first, first + 2);
    }
    for (std::size_t& axis : node.axes) axis -= axis > t ? 1 : 0;
    return result;
  }

  Id add_layer(Id id, Node node, std::size_t t, std::size_t rank) {
    const auto is = [&](auto... names) { return ((node.name == names) || ...); };
    if (is("Conv1d")) {
      const Slide& slide = node.window[0];
      expect(t == 1 && slide.stride == 1, node);
      if (slide.after > 0) refuse(node, "looks ahead");
      node.name = "CausalConv1d";
      node.window[0].before = 0;
    } else if (is("GRU", "LSTM")) {
      expect(t == 0, node);
      if (node.has("Bidirectional")) refuse(node, "looks ahead");
    } else if (is("Embedding")) {
      // A TimeSeries<1> of indices gets no further axis.
      if (to_.operand(node, 0).shape == Dims{1})
        node.operands = {add_step({.name = "reshape", .operands = node.operands})};
      if (to_.operand(node, 0).shape.empty() && rank == 2) {
        Node rows = node;
        rows.shape = {node.shape.back()};
        node = {.name = "reshape", .operands = {add_step(rows)}, .shape = node.shape};
      }
    } else {
      expect((is("Linear", "LayerNorm", "RMSNorm") && t + 1 < rank) ||
                 (is("BatchNorm1d") && t == 1) || (is("PReLU") && (t > 0 || node.sizes[0] == 1)),
             node);
    }
    return add_timed(id, node, t);
  }

  Id add_last_step(const Node& node, std::size_t t) {
    expect((node.name == "select" || node.name == "narrow") && to_size(node.sizes[0]) + 1 == steps_,
           node);
    const Dims shape = node.name == "select" ? node.shape : without(node.shape, t);
    const Id last = to_.add({.name = "last_step", .operands = node.operands, .shape = shape});
    return to_.add({.name = "reshape", .operands = {last}, .shape = node.shape});
  }

  Id add_step(Node node) {
    node.timed = true;
    return to_.add(std::move(node));
  }

  Id add_timed(Id id, const Node& node, std::size_t t) {
    if (node.shape[t] != steps_) refuse(node, "changes the length");
    time_[id] = t;
    Node step = node;
    step.shape = without(node.shape, t);
    return add_step(std::move(step));
  }

  const Graph& from_;
  Graph to_;
  /// For each node of `from_`: its axis of steps or `none`, and its node in `to_`.
  Dims time_, places_;
  std::size_t steps_ = 0;
};

}  // namespace

Graph to_time_series(const Graph& graph) { return Converter{graph}.convert(); }

}  // namespace tautnn::importer
