// Files for the tests to read and write.
#pragma once

#include <cstring>
#include <filesystem>
#include <string>

#include "tautnn/io/weights.hpp"
#include "testing/folder.hpp"

namespace testing {

inline const std::filesystem::path io_folder = TAUTNN_SOURCE_DIR "/tests/io";

inline std::filesystem::path fixture(const std::string& name) {
  return io_folder / "fixtures" / (name + ".safetensors");
}

template <class Net, class T, class A, class B>
bool same_bits(const tautnn::View<Net, T, A>& a, const tautnn::View<Net, T, B>& b) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point.
  return std::memcmp(a.data(), b.data(), tautnn::weight_bytes<Net, T>) == 0;
}

}  // namespace testing
