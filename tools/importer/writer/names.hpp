// C++ names from the names in a file.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace tautnn::importer {

/// Lower-case letters, digits and single underscores: "dense_1" for "/Dense.1". It may be empty,
/// or start with a digit.
std::string snake_case(std::string_view name);

/// Gives out names that differ from each other, from keywords and from the C library's macros.
class Names {
 public:
  void reserve(const std::string& name) { taken_.insert(name); }
  /// `wish` in snake case, or as near to it as is free. `kind` stands in for it or goes before it.
  std::string claim(std::string_view wish, std::string_view kind);

 private:
  std::set<std::string> taken_{
      "errno",  "assert", "linux",  "unix",     "i386",    "stdin",
      "stdout", "stderr", "typeof", "offsetof", "alloca",  "setjmp",
      "major",  "minor",  "visit",  "forward",  "members", "is_fake_quantized"};
};

}  // namespace tautnn::importer
