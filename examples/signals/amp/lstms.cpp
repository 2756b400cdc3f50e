// The LSTMs: which sizes are compiled, and how the weights of a .nam file get into them.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "networks.hpp"
#include "streaming.hpp"

namespace amp {
namespace {

using Tensors = std::map<std::string, std::vector<float>>;

/// The tensors of a network that is `width` wide, from the weights of one of size `given`. All that
/// touches a spare unit is zero, so that unit's state stays zero.
Tensors widened(LstmSize given, std::span<const float> weights, std::size_t width) {
  Tensors tensors;
  const auto zeros = [&](const std::string& key, std::size_t size) {
    return (tensors[key] = std::vector<float>(size)).data();
  };
  const auto take = [&](std::size_t count, float* to) {
    std::copy_n(weights.begin(), count, to);
    weights = weights.subspan(count);
  };

  float* const hidden = zeros("initial_hidden", given.levels * width);
  float* const cell = zeros("initial_cell", given.levels * width);
  for (std::size_t level = 0; level < given.levels; ++level) {
    const std::string suffix = std::to_string(level);
    const std::size_t inputs = level == 0 ? 1 : width;
    float* const from_input = zeros("lstm.weight_ih_l" + suffix, 4 * width * inputs);
    float* const from_hidden = zeros("lstm.weight_hh_l" + suffix, 4 * width * width);
    float* const bias = zeros("lstm.bias_ih_l" + suffix, 4 * width);
    // A file has PyTorch's two matrices side by side, and the sum of its two biases.
    zeros("lstm.bias_hh_l" + suffix, 4 * width);
    for (std::size_t gate = 0; gate < 4; ++gate) {
      for (std::size_t row = gate * width; row < gate * width + given.hidden; ++row) {
        take(level == 0 ? 1 : given.hidden, from_input + row * inputs);
        take(given.hidden, from_hidden + row * width);
      }
    }
    for (std::size_t gate = 0; gate < 4; ++gate) take(given.hidden, bias + gate * width);
    take(given.hidden, hidden + level * width);
    take(given.hidden, cell + level * width);
  }
  take(given.hidden, zeros("head.weight", width));
  take(1, zeros("head.bias", 1));
  return tensors;
}

template <std::size_t Levels, std::size_t Hidden>
std::unique_ptr<Amplifier> make(LstmSize given, std::span<const float> weights,
                                std::size_t silence) {
  return std::make_unique<Streaming<Recurrent<Levels, Hidden>>>(widened(given, weights, Hidden),
                                                                silence);
}

template <std::size_t Levels, std::size_t Hidden>
Lstm entry() {
  return {{Levels, Hidden}, make<Levels, Hidden>};
}

}  // namespace

std::vector<Lstm> lstms() {
  return {entry<1, 16>(), entry<1, 32>(), entry<2, 16>(), entry<2, 32>(), entry<3, 32>()};
}

}  // namespace amp
