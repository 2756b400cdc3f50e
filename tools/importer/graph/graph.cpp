#include "importer/graph/graph.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

namespace tautnn::importer {

bool Node::has(std::string_view option) const {
  return std::find(options.begin(), options.end(), option) != options.end();
}

void Node::drop(std::string_view option) { std::erase(options, option); }

Id Graph::add(Node node) {
  // Passes remove many of them, so this only stops what has no chance.
  if (nodes.size() > 50 * limits::calls)
    fail("the network is far over the limit of ", limits::calls, " calls");
  if (size_of(node.shape) == 0) fail("it needs a tensor without elements");
  node.batched = node.kind == Kind::input || std::any_of(node.operands.begin(), node.operands.end(),
                                                         [&](Id id) { return nodes[id].batched; });
  if (node.origin.path.empty()) node.origin = origin;
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

Dims Graph::reader_counts() const {
  Dims counts(nodes.size());
  for (const Port& output : outputs) ++counts[output.id];
  for (const Node& node : nodes) {
    for (const Id read : node.operands) ++counts[read];
  }
  return counts;
}

std::size_t source_axis(const Graph& graph, const Node& node, std::size_t axis) {
  if (node.name == "permute") return node.axes[axis];
  if (node.name != "reshape") return none;
  const Dims& from = graph.operand(node, 0).shape;
  for (std::size_t a = 0; a < from.size(); ++a) {
    if (from[a] == node.shape[axis] && size_of(from, 0, a) == size_of(node.shape, 0, axis))
      return a;
  }
  return none;
}

std::string literal(double number, bool real) {
  const auto value = static_cast<float>(number);
  if (std::isnan(value)) return "std::numeric_limits<double>::quiet_NaN()";
  if (std::isinf(value))
    return text(value < 0 ? "-" : "", "std::numeric_limits<double>::infinity()");
  // Its shortest digits are larger than any float.
  if (std::abs(value) == std::numeric_limits<float>::max())
    return text(value < 0 ? "-" : "", "std::numeric_limits<float>::max()");
  // Without a point or an exponent, a large one would not be an int, and 0 has no sign.
  const bool is_plain = std::abs(value) < 1e7F && (std::abs(value) >= 1e-4F || value == 0);
  std::array<char, 32> digits{};
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string written{
      digits.data(),
      std::to_chars(digits.data(), digits.data() + digits.size(), value, format).ptr};
  if (const auto zero = written.find("e-0"); zero != std::string::npos) written.erase(zero + 2, 1);
  const bool lacks_point = is_plain && written.find('.') == std::string::npos;
  return lacks_point && (real || written == "-0") ? written + ".0" : written;
}

}  // namespace tautnn::importer
