// A network as plain data: a list of nodes, each of which reads earlier values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace generated {

/// A sample is [width], [channels, width] or [channels, height, width]; or it is a time series with
/// `width` features.
enum class Family : std::uint8_t { dense, signal, image, series };
inline constexpr std::size_t family_count = 4;

struct Extents {
  Family family = Family::dense;
  std::size_t channels = 1, height = 1, width = 1;

  constexpr bool operator==(const Extents&) const = default;
  constexpr bool has_positions() const {
    return family == Family::signal || family == Family::image;
  }
  /// The axis that BatchNorm and convolutions take as their channels.
  constexpr std::size_t& features() { return has_positions() ? channels : width; }
  constexpr std::size_t features() const { return has_positions() ? channels : width; }
};

// clang-format off
enum class Op : std::uint8_t {
  input,
  linear, layer_norm, batch_norm, convolution, causal_convolution, gru, lstm,
  max_pool, average_pool, global_pool, flatten, last_step, softmax, log_softmax, dropout,
  relu, sigmoid, tanh, leaky_relu, elu, gelu, silu, softplus,
  add, subtract, multiply, cat
};
// clang-format on

constexpr bool has_parameters(Op op) { return op >= Op::linear && op <= Op::lstm; }
constexpr bool is_join(Op op) { return op >= Op::add; }

/// One axis of a convolution or a pooling.
struct Window {
  std::size_t size = 1, stride = 1, padding = 0, dilation = 1;
};

/// All that decides a layer's type.
struct LayerSpec {
  Op op = Op::input;
  Extents in{}, out{};
  Window down{}, across{};
  std::size_t groups = 1, levels = 1;
  bool bias = true;
};

/// Node i makes value i. Only a join reads `second`.
struct Node {
  LayerSpec layer{};
  std::size_t first = 0, second = 0;
  /// The node that holds the layer: this one, or an earlier one whose layer it shares.
  std::size_t owner = 0;
  bool frozen = false;
};

struct Graph {
  static constexpr std::size_t capacity = 52;

  std::uint64_t seed = 0;
  std::array<Node, capacity> storage{};
  std::size_t size = 0;

  constexpr std::span<const Node> nodes() const { return {storage.data(), size}; }
  constexpr Extents input() const { return storage[0].layer.out; }
  constexpr Extents output() const { return storage[size - 1].layer.out; }
};

/// Names a node's value, and is the key of its layer.
constexpr char letter_of(std::size_t node) {
  return static_cast<char>(node < 26 ? 'a' + node : 'A' + node - 26);
}

/// The seed, and a line for each node: "c = Linear(b): [9], NoBias, frozen".
std::string describe(const Graph& graph);

/// Whether it has no Dropout, and every BatchNorm is frozen.
bool trains_as_it_infers(const Graph& graph);

/// The state_dict keys of the parameters that are frozen, or of those that are not.
std::vector<std::string> parameter_keys(const Graph& graph, bool frozen);

}  // namespace generated
