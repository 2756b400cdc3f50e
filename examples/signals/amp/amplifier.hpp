// The compiled networks behind one interface, so that a program can choose at run time.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace amp {

/// One channel of sound through one capture.
class Amplifier {
 public:
  virtual ~Amplifier() = default;

  /// `wet` may be `dry`.
  virtual void process(std::span<const float> dry, std::span<float> wet) noexcept = 0;
};

/// A run of WaveNet blocks of one width: an entry of "layers" in a .nam file.
struct Stack {
  std::size_t inputs = 0, channels = 0;
  /// For each block.
  std::vector<std::size_t> kernel_sizes{}, dilations{};
  std::vector<std::string> activations{};
  std::size_t head_channels = 0, head_kernel_size = 1;
  bool head_bias = false;

  bool operator==(const Stack&) const = default;
};

struct WaveNet {
  std::string name;
  std::vector<Stack> stacks;
  std::size_t weight_count;
  /// Takes `weight_count` weights in the order of a .nam file, and gives an amplifier that has
  /// settled in silence. Throws if one is not finite.
  std::unique_ptr<Amplifier> (*make)(std::span<const float> weights);
};

std::vector<WaveNet> wavenets();

struct LstmSize {
  std::size_t levels, hidden;

  std::string name() const { return std::to_string(levels) + "x" + std::to_string(hidden); }

  /// Each level has a matrix, a bias and a state in two parts. The head follows.
  std::size_t weight_count() const {
    return hidden * (4 * (1 + (2 * levels - 1) * hidden) + 6 * levels + 1) + 1;
  }
};

struct Lstm {
  /// It also runs any narrower network of as many levels, whose other units stay at zero.
  LstmSize size;
  /// As for a WaveNet, for a network of size `given`, after `silence` samples.
  std::unique_ptr<Amplifier> (*make)(LstmSize given, std::span<const float> weights,
                                     std::size_t silence);
};

/// The narrowest first.
std::vector<Lstm> lstms();

}  // namespace amp
