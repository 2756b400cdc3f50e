#include "generated/graph.hpp"

#include <algorithm>
#include <ostream>
#include <sstream>

namespace generated {
namespace {

// clang-format off
constexpr std::array op_names{
  "input",
  "Linear", "LayerNorm", "BatchNorm", "Conv", "CausalConv1d", "GRU", "LSTM",
  "MaxPool", "AvgPool", "GlobalAvgPool", "Flatten", "LastStep", "Softmax", "LogSoftmax", "Dropout",
  "ReLU", "Sigmoid", "Tanh", "LeakyReLU", "ELU", "GELU", "SiLU", "Softplus",
  "add", "subtract", "multiply", "cat"};
// clang-format on
static_assert(op_names.size() == static_cast<std::size_t>(Op::cat) + 1);

std::ostream& operator<<(std::ostream& out, const Extents& extents) {
  out << (extents.family == Family::series ? "[time, " : "[");
  if (extents.has_positions()) out << extents.channels << ", ";
  if (extents.family == Family::image) out << extents.height << ", ";
  return out << extents.width << "]";
}

void print_options(std::ostream& out, const LayerSpec& layer) {
  const auto print = [&](const char* name, std::size_t Window::* option) {
    const std::size_t down = layer.down.*option, across = layer.across.*option;
    if (down == Window{}.*option && across == down) return;
    out << ", " << name << " ";
    if (layer.in.family == Family::image) out << down << "x";
    out << across;
  };
  print("kernel", &Window::size);
  print("stride", &Window::stride);
  print("padding", &Window::padding);
  print("dilation", &Window::dilation);
  if (layer.groups > 1) out << ", groups " << layer.groups;
  if (layer.levels > 1) out << ", levels " << layer.levels;
  if (!layer.bias) out << ", NoBias";
}

std::vector<std::string> parameter_names(const LayerSpec& layer) {
  if (layer.op != Op::gru && layer.op != Op::lstm) {
    if (layer.bias) return {"weight", "bias"};
    return {"weight"};
  }
  std::vector<std::string> names;
  for (std::size_t level = 0; level < layer.levels; ++level) {
    for (const char* stem : {"weight_ih_l", "weight_hh_l", "bias_ih_l", "bias_hh_l"})
      names.push_back(stem + std::to_string(level));
  }
  return names;
}

}  // namespace

std::string describe(const Graph& graph) {
  std::ostringstream out;
  out << "the graph of seed " << graph.seed << "\n  a = input: " << graph.input() << "\n";
  for (std::size_t i = 1; i < graph.size; ++i) {
    const Node& node = graph.nodes()[i];
    out << "  " << letter_of(i) << " = " << op_names.at(static_cast<std::size_t>(node.layer.op))
        << "(" << letter_of(node.first);
    if (is_join(node.layer.op)) out << ", " << letter_of(node.second);
    out << "): " << node.layer.out;
    print_options(out, node.layer);
    if (node.owner != i) out << ", shared with " << letter_of(node.owner);
    out << (node.frozen ? ", frozen\n" : "\n");
  }
  return out.str();
}

bool trains_as_it_infers(const Graph& graph) {
  return std::none_of(graph.nodes().begin(), graph.nodes().end(), [](const Node& node) {
    return node.layer.op == Op::dropout || (node.layer.op == Op::batch_norm && !node.frozen);
  });
}

std::vector<std::string> parameter_keys(const Graph& graph, bool frozen) {
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < graph.size; ++i) {
    const Node& node = graph.nodes()[i];
    if (!has_parameters(node.layer.op) || node.owner != i || node.frozen != frozen) continue;
    for (const std::string& name : parameter_names(node.layer))
      keys.push_back(std::string{letter_of(i), '.'} + name);
  }
  return keys;
}

}  // namespace generated
