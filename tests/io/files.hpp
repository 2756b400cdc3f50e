// Files for the tests to read and write.
#pragma once

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "report/text.hpp"
#include "tautnn/io/weights.hpp"

namespace testing {

inline const std::filesystem::path io_folder = TAUTNN_SOURCE_DIR "/tests/io";

inline std::filesystem::path fixture(const std::string& name) {
  return io_folder / "fixtures" / (name + ".safetensors");
}

inline std::string content(const std::filesystem::path& path) {
  return printed(std::ifstream(path, std::ios::binary).rdbuf());
}

struct OutputFolder {
  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("tautnn-io-test-" + std::to_string(::getpid()));
  std::filesystem::path file = folder / "model.safetensors";

  OutputFolder() { std::filesystem::create_directory(folder); }
  ~OutputFolder() { std::filesystem::remove_all(folder); }
};

template <class Net, class T, class A, class B>
bool same_bits(const tautnn::View<Net, T, A>& a, const tautnn::View<Net, T, B>& b) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point.
  return std::memcmp(a.data(), b.data(), tautnn::weight_bytes<Net, T>) == 0;
}

}  // namespace testing
