// What the parts of the instruction table share.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "cuda/emulator/ptx/opcodes.hpp"

namespace emulator {

template <class T>
T from_bits(Bits bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else {
    return static_cast<T>(bits);
  }
}

/// Signed integers are extended, since their register may be wider. A GPU's f32 has one NaN.
template <class T>
Bits to_bits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::isnan(value) ? 0x7FFFFFFF : std::bit_cast<std::uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<Bits>(value);
  } else {
    return static_cast<Bits>(value);
  }
}

/// Such as ".s32".
template <class T>
std::string type_name() {
  const char* const family = std::is_floating_point_v<T> ? ".f" : std::is_signed_v<T> ? ".s" : ".u";
  return family + std::to_string(8 * sizeof(T));
}

template <class F, class Result, class... Arguments, std::size_t... I>
Opcode computing(Result (F::*)(Arguments...) const, std::index_sequence<I...>) {
  const Formula formula = [](Bits a, Bits b, Bits c, Bits d) {
    const Bits sources[] = {a, b, c, d};
    return to_bits(F{}(from_bits<Arguments>(sources[I])...));
  };
  return {.formula = formula, .sources = sizeof...(I)};
}

template <class F, class Result, class... Arguments>
Opcode computing(Result (F::*call)(Arguments...) const) {
  return computing(call, std::index_sequence_for<Arguments...>{});
}

/// The opcode for a lambda. Its parameters' types say how the source registers are read.
template <class F>
Opcode computing(F) {
  return computing(&F::operator());
}

class Table {
 public:
  void add(const std::string& name, const Opcode& opcode, Action action);
  void add(const std::string& name, const Opcode& opcode) { add(name, opcode, opcode.action); }
  const Opcode& at(const std::string& name) const;

 private:
  std::unordered_map<std::string, Opcode> opcodes_;
};

void add_integer_opcodes(Table& table);
void add_float_opcodes(Table& table);

}  // namespace emulator
