// A network as the calls that its forward() will make. It knows nothing of any file format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "importer/graph/tensor.hpp"

namespace tautnn::importer {

/// A node's place in its graph.
using Id = std::size_t;

enum class Kind : std::uint8_t {
  input,
  /// A plain number in an expression.
  number,
  /// A Parameter or Buffer.
  tensor,
  /// An element-wise function or operator.
  map,
  /// Any other function, such as `narrow`.
  function,
  /// A member, such as a `Linear`.
  layer,
  /// A further result of the layer that is its operand, such as an LSTM's last state.
  part,
};

/// How windows slide along one axis.
struct Slide {
  std::size_t taps = 1, stride = 1, dilation = 1, before = 0, after = 0, output_padding = 0;

  std::size_t reach() const { return (taps - 1) * dilation + 1; }
};

/// The module of the original model that a node comes from, such as "encoder.0".
struct Origin {
  std::string path{};
  /// Whether the file states it, and does not just hint at it in a name.
  bool is_stated = false;
};

/// The integers of a Linear or a convolution in an int8 network, beside its weight's.
struct Filter {
  /// Of the weight: one, or one for each output.
  Numbers scales{};
  /// In steps of the input's scale times the weight's.
  Numbers bias{};

  bool operator==(const Filter&) const = default;
};

/// `name<axes..., sizes..., options...>(operands...)`.
struct Node {
  Kind kind = Kind::function;
  /// The name in C++.
  std::string name{};
  std::vector<Id> operands{};
  /// Of one sample, or of one step if it is `timed`. Axes count from its first.
  Dims shape{}, axes{};
  std::vector<std::int64_t> sizes{};
  std::vector<std::string> options{};
  /// A number's value, a norm's eps, what `pad` fills with, or the scale of `fake_quantize`.
  double number = 0;
  std::vector<Slide> window{};
  /// By the names and in the layouts of PyTorch. A Parameter's or a Buffer's name is empty.
  std::map<std::string, Tensor> tensors{};
  Filter filter{};
  Origin origin{};
  bool batched = true, timed = false;

  bool has(std::string_view option) const;
  void drop(std::string_view option);
};

/// How a file keeps a value as bytes. An unsigned one is the grid's q plus 128.
struct Coding {
  Grid grid;
  bool is_unsigned = false;
};

/// An input or an output.
struct Port {
  std::string name;
  /// The shape in the file, with `none` for a free length.
  Dims shape;
  Id id;
  /// Whether its numbers are positions in a list of texts.
  bool is_text = false;
  std::optional<Coding> coding{};
};

struct Graph {
  /// Each comes after its operands.
  std::vector<Node> nodes;
  std::vector<Port> inputs, outputs;
  /// The first values of the last inputs. Later calls take the last outputs of the call before.
  std::vector<Numbers> variables;
  /// That of the nodes which are being added.
  Origin origin;
  /// Whether it runs on integers. If it is quantised and does not, `why_float` gives the reason.
  bool is_int8 = false;
  std::string why_float;

  Id add(Node node);
  const Node& operand(const Node& node, std::size_t k) const { return nodes[node.operands.at(k)]; }
  /// Operand `k` of node `id` if that is a call of `name`, and else `none`, which it passes on.
  Id inside(Id id, std::string_view name, std::size_t k = 0) const {
    return id != none && nodes[id].name == name ? nodes[id].operands[k] : none;
  }
  /// For each node, how many operands and outputs it is.
  Dims reader_counts() const;
};

/// For a `permute` or `reshape`: the operand's axis that is `axis` of the result, or `none`.
std::size_t source_axis(const Graph& graph, const Node& node, std::size_t axis);

inline std::int64_t to_signed(std::size_t size) { return static_cast<std::int64_t>(size); }
inline std::size_t to_size(std::int64_t size) { return static_cast<std::size_t>(size); }

/// The shortest literal that gives the same float. A template argument needs a `real` one: "2.0".
std::string literal(double number, bool real = false);

}  // namespace tautnn::importer
