#include "cuda/emulator/device/printf.hpp"

#include <bit>
#include <cstdio>

#include "cuda/emulator/fault.hpp"

namespace emulator {
namespace {

std::string string_at(std::uint64_t address, const ReadNumber& read) {
  std::string string;
  while (const auto letter = static_cast<char>(read(address++, 1))) string += letter;
  return string;
}

template <class T>
std::string printed(const std::string& conversion, T value) {
  const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
  std::string string(static_cast<std::size_t>(length), ' ');
  std::snprintf(string.data(), string.size() + 1, conversion.c_str(), value);
  return string;
}

}  // namespace

std::string formatted(std::uint64_t format, std::uint64_t arguments, const ReadNumber& read) {
  const auto next_argument = [&](std::size_t size) {
    arguments += -arguments % size + size;
    return read(arguments - size, size);
  };
  const std::string pattern = string_at(format, read);
  std::string result;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      result += pattern[i];
      continue;
    }
    const std::size_t start = i;
    i = pattern.find_first_not_of("0123456789#+- .hl", i + 1);
    if (i == std::string::npos) fail("printf's format ends in a conversion");
    const std::string conversion = pattern.substr(start, i - start + 1);
    const auto is = [&](std::string_view letters) {
      return letters.find(conversion.back()) != std::string_view::npos;
    };
    if (conversion == "%%") {
      result += '%';
    } else if (is("s")) {
      result += printed(conversion, string_at(next_argument(8), read).c_str());
    } else if (is("aAeEfgG")) {
      result += printed(conversion, std::bit_cast<double>(next_argument(8)));
    } else if (!is("cdiouxX")) {
      fail("a GPU's printf does not know `", conversion, "`");
    } else if (conversion.find('l') != std::string::npos) {
      result += printed(conversion, next_argument(8));
    } else {
      result += printed(conversion, static_cast<unsigned>(next_argument(4)));
    }
  }
  return result;
}

}  // namespace emulator
