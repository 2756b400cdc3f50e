// The command line of these programs, compiled once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

namespace signals {

struct Options {
  std::filesystem::path input{}, out{};
  std::uint64_t seed = 0;
  std::size_t epochs = 0;
  /// How many samples of each part of the data to use, or 0 for all.
  std::size_t limit = 0;
  /// A .nam file, which of its networks to take, and whether any sample rate will do.
  std::filesystem::path model{};
  double size = 1;
  bool ignore_rate = false;
};

struct Program {
  std::string name, description, input_flag, input_help;
  Options defaults{};
  bool offers_limit = false;
  /// It opens a .nam file, and does not train.
  bool opens_model = false;
  void (*run)(const Options&);
};

/// Parses the command line and runs. Any error becomes one line and a non-zero exit status.
int main(int argc, char** argv, const Program& program);

}  // namespace signals
