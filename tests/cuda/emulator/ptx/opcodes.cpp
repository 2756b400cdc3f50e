// The table's look-up, and its moves, memory accesses and jumps.
#include "cuda/emulator/ptx/opcodes.hpp"

#include <string>

#include "cuda/emulator/fault.hpp"
#include "cuda/emulator/ptx/declaration.hpp"
#include "cuda/emulator/ptx/table.hpp"

namespace emulator {
namespace {

Opcode of_type(Opcode opcode, const std::string& type, Space space = Space::generic) {
  opcode.space = space;
  opcode.element_size = static_cast<std::uint8_t>(size_of_type(type));
  opcode.is_signed = type[1] == 's';
  return opcode;
}

void add_accesses(Table& table, const std::string& type) {
  const std::pair<std::string, Space> spaces[] = {{"", Space::generic},
                                                  {".global", Space::global},
                                                  {".global.nc", Space::global},
                                                  {".const", Space::constant},
                                                  {".param", Space::parameter},
                                                  {".local", Space::local},
                                                  {".shared", Space::shared},
                                                  {".volatile", Space::generic},
                                                  {".volatile.global", Space::global},
                                                  {".volatile.shared", Space::shared}};
  for (const auto& [name, space] : spaces) {
    for (const int elements : {1, 2, 4}) {
      Opcode opcode = of_type({.elements = static_cast<std::uint8_t>(elements)}, type, space);
      const std::string suffix = text(name, elements == 1 ? "" : text(".v", elements), type);
      table.add("ld" + suffix, opcode, Action::load);
      if (space != Space::constant && name != ".global.nc")
        table.add("st" + suffix, opcode, Action::store);
    }
  }
}

/// An atomic has the formula of a plain instruction, with the value in memory as its first source.
void add_atomics(Table& table) {
  const auto add = [&](const char* operation, const std::string& type, Opcode opcode) {
    --opcode.sources;
    for (const auto& [name, space] : {std::pair{"atom", Space::generic},
                                      {"atom.global", Space::global},
                                      {"atom.shared", Space::shared}})
      table.add(text(name, '.', operation, type), of_type(opcode, type, space), Action::atomic);
  };
  for (const char* type : {".u32", ".s32", ".u64", ".s64"}) {
    for (const char* operation : {"add", "min", "max"})
      add(operation, type, table.at(text(operation, type)));
  }
  for (const char* type : {".b32", ".b64"}) {
    for (const char* operation : {"and", "or", "xor"})
      add(operation, type, table.at(text(operation, type)));
    add("exch", type, computing([](Bits, Bits value) { return value; }));
  }
}

Table whole_table() {
  Table table;
  add_integer_opcodes(table);
  add_float_opcodes(table);
  add_atomics(table);

  const Opcode move = computing([](Bits value) { return value; });
  for (const std::string type : {".b8", ".u8", ".s8", ".b16", ".u16", ".s16", ".b32", ".u32",
                                 ".s32", ".f32", ".b64", ".u64", ".s64", ".f64"}) {
    add_accesses(table, type);
    if (size_of_type(type) == 1) continue;
    table.add("mov" + type, of_type(move, type));
    table.add("selp" + type, {.action = Action::select, .sources = 3});
  }
  table.add("mov.pred", move);
  // The state spaces do not overlap here, so an address is the same in all of them.
  for (const char* space : {"global", "const", "param", "local", "shared"}) {
    table.add(text("cvta.", space, ".u64"), move);
    table.add(text("cvta.to.", space, ".u64"), move);
  }

  for (const std::string uniform : {"", ".uni"}) {
    table.add("bra" + uniform, {.action = Action::branch});
    table.add("call" + uniform, {.action = Action::call});
    table.add("ret" + uniform, {.action = Action::leave});
  }
  table.add("exit", {.action = Action::exit});
  table.add("bar.sync", {.action = Action::barrier});
  table.add("trap", {.action = Action::trap});
  return table;
}

}  // namespace

void Table::add(const std::string& name, const Opcode& opcode, Action action) {
  (opcodes_[name] = opcode).action = action;
}

const Opcode& Table::at(const std::string& name) const {
  const auto found = opcodes_.find(name);
  if (found == opcodes_.end()) fail("unknown instruction `", name, "`");
  return found->second;
}

const Opcode& opcode_named(std::string_view name) {
  static const Table& table = *new Table{whole_table()};  // Destructors may launch kernels.
  return table.at(std::string{name});
}

}  // namespace emulator
