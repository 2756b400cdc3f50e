// A kernel and the functions that it calls, decoded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/emulator/ptx/module.hpp"
#include "cuda/emulator/ptx/opcodes.hpp"

namespace emulator {

/// The index of a register. Literals and addresses of variables are registers too.
using Slot = std::uint32_t;

/// Slot 0 holds zero. Then come x, y and z of each of these.
inline constexpr Slot thread_index = 1, block_size = 4, block_index = 7, grid_size = 10;

struct Register {
  Bits bits = 0;
  /// The value counts as initialised for threads that started no later than this. So the next
  /// thread finds every register uninitialised without anything being cleared.
  Tick valid_until = 0;
};

struct Instruction {
  Opcode opcode;
  /// The predicate of `@p`, or 0.
  Slot guard = 0;
  bool guard_negated = false;
  /// For a load, a bit for each element that some instruction reads.
  std::uint8_t used_elements = 0;
  /// The destination. For memory it is the address, and for `unpack` the source.
  Slot first = 0;
  /// The sources, or a vector's elements. An atomic has its destination, then its source.
  std::array<Slot, 4> others{};
  /// What is added to an address, or the index of a branch's target or of a Call.
  std::uint64_t immediate = 0;
  /// The global memory of the last access, which is likely to be that of the next.
  mutable Region* hint = nullptr;
};

/// A kernel's parameter, or local or shared memory. A call's arguments are local memory.
struct Variable {
  Space space;
  std::size_t size;
};

/// Variables lie far apart, so that an overrun reaches no other, and all below the host's heap.
inline constexpr std::uint64_t variable_spacing = 1 << 20;
constexpr std::uint64_t address_of_variable(std::size_t i) { return (i + 1) * variable_spacing; }

/// There is no recursion, so each function has registers and variables of its own, and no frame.
struct Function {
  std::string_view name;
  bool is_external = false;
  std::size_t start = 0;
  /// Indices of variables.
  std::vector<std::size_t> parameters{}, results{};
};

struct Call {
  std::size_t function = 0;
  /// Indices of variables.
  std::vector<std::size_t> arguments{}, results{};
};

struct Program {
  std::string name;
  std::vector<Instruction> code;
  /// Loads that give every thread the same, and so run once for a launch.
  std::vector<Instruction> argument_loads;
  /// The text of each instruction.
  std::vector<std::string_view> lines;
  /// As each thread finds them.
  std::vector<Register> registers;
  std::vector<Variable> variables;
  /// The kernel is the first.
  std::vector<Function> functions;
  std::vector<Call> calls;
  std::size_t parameter_bytes = 0, local_bytes = 0, shared_bytes = 0, most_threads = 1024;
};

Program decode(Module& module, std::string_view kernel);

}  // namespace emulator
