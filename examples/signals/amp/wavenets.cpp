// The six WaveNets: how a .nam file describes each, and how its weights get in.
#include <algorithm>
#include <tuple>
#include <type_traits>
#include <utility>

#include "networks.hpp"
#include "streaming.hpp"

namespace amp {
namespace {

/// Fills in what the blocks' types say.
template <std::size_t Channels, std::size_t... Sizes, std::size_t... Gaps, class... Functions>
Stack with_blocks(const std::tuple<Block<Channels, Sizes, Gaps, Functions>...>&, Stack stack) {
  const auto name = [](bool is_tanh) { return is_tanh ? "Tanh" : "LeakyReLU(0.01)"; };
  stack.channels = Channels;
  stack.kernel_sizes = {Sizes...};
  stack.dilations = {Gaps...};
  for (const bool is_tanh : {std::is_same_v<Functions, Tanh>...})
    stack.activations.emplace_back(name(is_tanh));
  return stack;
}

template <std::size_t Wide, std::size_t Narrow, class... Blocks>
std::vector<Stack> stacks_of(const A1<Wide, Narrow, Blocks...>& net) {
  return {with_blocks(net.wide, {.inputs = 1, .head_channels = Narrow}),
          with_blocks(net.narrow, {.inputs = Wide, .head_channels = 1, .head_bias = true})};
}

template <std::size_t Channels>
std::vector<Stack> stacks_of(const A2<Channels>& net) {
  return {with_blocks(
      net.blocks, {.inputs = 1, .head_channels = 1, .head_kernel_size = 16, .head_bias = true})};
}

template <class Net>
std::unique_ptr<Amplifier> make(std::span<const float> weights) {
  // A file ends in the one number that a state_dict starts with.
  static_assert(tensor_list<Net>[0].key == "head_scale");
  std::vector<float> listed(weights.size());
  std::rotate_copy(weights.begin(), weights.end() - 1, weights.end(), listed.begin());
  return std::make_unique<Streaming<Net>>(listed);
}

template <class Net>
WaveNet entry(const char* name) {
  return {name, stacks_of(Net{}), listed_count<Net>, make<Net>};
}

}  // namespace

std::vector<WaveNet> wavenets() {
  return {entry<Standard>("standard"), entry<Lite>("lite"),      entry<Feather>("feather"),
          entry<Nano>("nano"),         entry<A2Full>("A2 full"), entry<A2Lite>("A2 lite")};
}

}  // namespace amp
