// A folder for a test to write in.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "testing/text.hpp"

namespace testing {

struct OutputFolder {
  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("tautnn-test-" + std::to_string(::getpid()));
  std::filesystem::path file = folder / "output";

  OutputFolder() { std::filesystem::create_directory(folder); }
  ~OutputFolder() { std::filesystem::remove_all(folder); }

  auto entries() const { return std::distance(std::filesystem::directory_iterator(folder), {}); }
};

inline std::string content(const std::filesystem::path& path) {
  return printed(std::ifstream(path, std::ios::binary).rdbuf());
}

}  // namespace testing
