// From the bytes of a file to numbers.
#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>

#include "importer/graph/value.hpp"

namespace tautnn::importer {

std::string read_bytes(const std::filesystem::path& path, std::uint64_t offset, std::size_t count);
/// All of a model's file. Refuses one that is over the limit.
std::string read_model(const std::filesystem::path& path);

/// A type of elements.
struct Format {
  Type type;
  std::size_t bytes;
  double (*read)(const char*);
  /// For floats that are stored as their bits.
  double (*decode)(double) = nullptr;

  /// Refuses `data` unless it holds just `count` elements.
  Numbers numbers_in(std::string_view data, std::size_t count) const;
};

template <class T>
Format format(Type type, double (*decode)(double) = nullptr) {
  const auto read = [](const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
  };
  return {type, sizeof(T), read, decode};
}

double from_half(double stored);
double from_brain_float(double stored);

/// Holds all the constants of a file to the limit.
class Budget {
 public:
  /// The size of one more.
  std::size_t take(const Dims& shape);

 private:
  std::size_t numbers_ = 0;
};

}  // namespace tautnn::importer
