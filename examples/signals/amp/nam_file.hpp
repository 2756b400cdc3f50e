// Reading a .nam file: JSON with an architecture, its configuration, and a flat list of weights.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "amplifier.hpp"

namespace amp {

struct Capture {
  /// Such as "WaveNet standard" or "LSTM 2x8".
  std::string name;
  /// Samples a second, if the file says.
  std::optional<int> rate;
  /// Makes an amplifier that has heard as much silence as NAM core gives it.
  std::function<std::unique_ptr<Amplifier>()> make;
};

/// `size`, from 0 to 1, chooses among the networks of a container. `block` is the number of samples
/// that are processed at a time. Throws for a wrong file, and for one that no compiled network
/// fits.
Capture read_nam(const std::filesystem::path& path, double size, std::size_t block);

}  // namespace amp
