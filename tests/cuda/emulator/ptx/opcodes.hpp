// The instructions that the emulator knows.
#pragma once

#include <cfenv>
#include <cstdint>
#include <string_view>

#include "cuda/emulator/device/region.hpp"

namespace emulator {

/// A register's contents. An instruction ignores the bits beyond its type.
using Bits = std::uint64_t;
using Formula = Bits (*)(Bits, Bits, Bits, Bits);

enum class Action : std::uint8_t {
  compute,
  /// `compute` with .ftz, .sat, or a rounding other than to nearest.
  compute_modified,
  /// The formula takes the carry flag as its fourth source, and gives the next in bit 32.
  compute_with_carry,
  /// `compute` for bit operations, which may mask an uninitialised operand away.
  merge,
  select,
  pack,
  unpack,
  load,
  store,
  atomic,
  branch,
  call,
  leave,
  exit,
  barrier,
  trap
};

struct Opcode {
  Formula formula = nullptr;
  Action action = Action::compute;
  /// Operands after the destination and the address.
  std::uint8_t sources = 0;

  // For memory, and for mov, which packs and unpacks vectors.
  Space space = Space::generic;
  std::uint8_t element_size = 0, elements = 1;
  bool is_signed = false;

  // For compute_modified. Only f32 is flushed and saturated.
  bool flushes_sources = false, flushes_result = false, saturates = false;
  std::int16_t rounding = FE_TONEAREST;

  bool reads_carry = false, writes_carry = false;
};

/// Looks up a whole name such as `fma.rm.ftz.f32`, so no modifier can be overlooked.
const Opcode& opcode_named(std::string_view name);

/// The result of a `compute_modified`.
Bits apply_modified(const Opcode& opcode, Bits a, Bits b, Bits c);

}  // namespace emulator
