// Gives each name and literal of a program its register.
#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cuda/emulator/ptx/declaration.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace emulator {

class Names {
 public:
  Names(Module& module, Program& program);

  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }

  /// Reads what follows `.reg`.
  void declare_registers(Tokens& tokens);
  Slot add_register(Register initial = {});
  /// Gives the index of a new variable.
  std::size_t add_variable(Space space, std::size_t size);
  void name_variable(std::string_view name, std::size_t index);

  /// Reads a register, a literal or a variable.
  Slot operand(Tokens& tokens);
  std::size_t variable(Tokens& tokens);

 private:
  struct Scope {
    std::unordered_map<std::string_view, Slot> slots;
    /// `%r<8>` declares %r0 to %r7, which get their slots when they are first used.
    std::unordered_map<std::string_view, std::size_t> families;
  };

  Slot literal(Bits bits);
  Slot module_variable(std::string_view name);

  Module* module_;
  Program* program_;
  std::vector<Scope> scopes_{1};
  std::unordered_map<Bits, Slot> literals_;
};

}  // namespace emulator
