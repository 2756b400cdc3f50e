// Turns the text of a kernel into a Program.
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>

#include "cuda/emulator/fault.hpp"
#include "cuda/emulator/ptx/declaration.hpp"
#include "cuda/emulator/ptx/names.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace emulator {
namespace {

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> readable{
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free};
  return readable ? readable.get() : name;
}

class Decoder {
 public:
  Decoder(Module& module, Program& program)
      : module_(module), program_(program), names_(module, program) {}

  void decode(std::string_view kernel) {
    if (!module_.definition_of(kernel)) fail("the PTX lacks this kernel");
    function_named(kernel);
    for (std::size_t i = 0; i < program_.functions.size(); ++i) read_function(i);
    mark_used_loads();
    for (Instruction& instruction : program_.code) hoist_if_argument_load(instruction);
  }

 private:
  /// Calls `read` for each item of `(a, b)`, if that comes next.
  void read_list(const auto& read) {
    if (!tokens_.accept("(") || tokens_.accept(")")) return;
    do read();
    while (tokens_.accept(","));
    tokens_.expect(")");
  }

  std::size_t function_named(std::string_view name) {
    for (std::size_t i = 0; i < program_.functions.size(); ++i) {
      if (program_.functions[i].name == name) return i;
    }
    program_.functions.push_back({name});
    return program_.functions.size() - 1;
  }

  std::size_t declare(Space space) {
    const Declaration declared = read_declaration(tokens_);
    if (space == Space::parameter) {
      std::size_t& bytes = program_.parameter_bytes;
      bytes += -bytes % declared.alignment + declared.size;
    }
    const std::size_t index = names_.add_variable(space, declared.size);
    names_.name_variable(declared.name, index);
    return index;
  }

  void read_function(std::size_t index) {
    Function& function = program_.functions[index];
    const std::optional<Tokens> definition = module_.definition_of(function.name);
    function.is_external = !definition;
    if (!definition) return;
    tokens_ = *definition;
    function.start = program_.code.size();

    names_.open_scope();
    const Space space = tokens_.take() == ".entry" ? Space::parameter : Space::local;
    const auto read_parameters = [&](std::vector<std::size_t>& variables) {
      read_list([&] {
        tokens_.expect(".param");
        variables.push_back(declare(space));
      });
    };
    read_parameters(function.results);
    tokens_.expect(function.name);
    read_parameters(function.parameters);
    while (!tokens_.accept("{")) read_launch_bound();
    read_body();
  }

  void read_launch_bound() {
    if (tokens_.accept(".maxntid")) {
      program_.most_threads = tokens_.number();
      while (tokens_.accept(",")) program_.most_threads *= tokens_.number();
    } else if (tokens_.accept(".minnctapersm")) {
      tokens_.number();
    } else if (!tokens_.accept(".noreturn")) {
      fail("unknown directive `", tokens_.peek(), "`");
    }
  }

  void read_body() {
    for (int depth = 1; depth > 0;) {
      if (tokens_.accept("{")) {
        ++depth;
        names_.open_scope();
      } else if (tokens_.accept("}")) {
        --depth;
        names_.close_scope();
      } else {
        read_statement();
      }
    }
    program_.code.push_back({.opcode = opcode_named("ret")});
    program_.lines.emplace_back("}");
    for (const auto& [branch, label] : std::exchange(branches_, {})) {
      if (!labels_.contains(label)) fail("unknown label `", label, "`");
      program_.code[branch].immediate = labels_[label];
    }
    labels_.clear();
  }

  void read_statement() {
    Tokens ahead = tokens_;
    if (const std::string_view label = ahead.take(); ahead.accept(":") && ahead.peek() != ":") {
      if (!labels_.emplace(label, program_.code.size()).second) fail("two labels `", label, "`");
      tokens_ = ahead;
      return;
    }
    const std::string_view line = tokens_.rest().substr(0, tokens_.rest().find(';'));
    try {
      if (line.starts_with('.')) {
        read_directive();
      } else {
        program_.code.push_back(read_instruction());
        program_.lines.push_back(line);
      }
      tokens_.expect(";");
    } catch (const Fault& fault) {
      fail(fault.message, "\n  at `", line, "`");
    }
  }

  void read_directive() {
    const std::string_view directive = tokens_.take();
    if (directive == ".reg") {
      names_.declare_registers(tokens_);
    } else if (directive == ".local") {
      const std::size_t index = declare(Space::local);
      program_.local_bytes += program_.variables[index].size;
    } else if (directive == ".param") {
      declare(Space::local);
    } else if (directive == ".shared") {
      declare(Space::shared);
    } else if (directive == ".pragma") {  // A pragma never changes what the code means.
      tokens_.take();
    } else {
      fail("unknown directive `", directive, "`");
    }
  }

  Instruction read_instruction() {
    Instruction instruction;
    if (tokens_.accept("@")) {
      instruction.guard_negated = tokens_.accept("!");
      instruction.guard = source();
    }
    instruction.opcode = opcode_named(tokens_.take());
    switch (instruction.opcode.action) {
      case Action::load:
        read_elements(instruction, &Decoder::destination);
        tokens_.expect(",");
        read_address(instruction);
        break;
      case Action::store:
        read_address(instruction);
        tokens_.expect(",");
        read_elements(instruction, &Decoder::source);
        break;
      case Action::atomic:
        instruction.others[0] = destination();
        tokens_.expect(",");
        read_address(instruction);
        tokens_.expect(",");
        instruction.others[1] = source();
        break;
      case Action::branch:
        branches_.emplace_back(program_.code.size(), tokens_.take());
        break;
      case Action::call:
        instruction.immediate = program_.calls.size();
        program_.calls.push_back(read_call());
        break;
      case Action::barrier:
        tokens_.expect("0");
        break;
      case Action::leave:
      case Action::exit:
      case Action::trap:
        break;
      default:
        read_computation(instruction);
    }
    return instruction;
  }

  void read_computation(Instruction& instruction) {
    const bool is_move = instruction.opcode.element_size > 0;
    if (is_move && tokens_.peek() == "{") {
      read_parts(instruction, Action::unpack, &Decoder::destination);
      tokens_.expect(",");
      instruction.first = source();
      return;
    }
    instruction.first = destination();
    for (std::size_t i = 0; i < instruction.opcode.sources; ++i) {
      tokens_.expect(",");
      if (is_move && tokens_.peek() == "{")
        return read_parts(instruction, Action::pack, &Decoder::source);
      instruction.others[i] = source();
    }
  }

  using Reader = Slot (Decoder::*)();

  /// Reads `a` or `{a, b}`, and gives their number.
  std::uint8_t read_vector(Instruction& instruction, Reader read) {
    const bool braced = tokens_.accept("{");
    std::uint8_t count = 0;
    do instruction.others[count++] = (this->*read)();
    while (braced && count < instruction.others.size() && tokens_.accept(","));
    if (braced) tokens_.expect("}");
    return count;
  }

  void read_elements(Instruction& instruction, Reader read) {
    if (read_vector(instruction, read) != instruction.opcode.elements)
      fail("the vector has the wrong length");
  }

  /// The vector of `mov.b64 a, {low, high}`, or of the reverse.
  void read_parts(Instruction& instruction, Action action, Reader read) {
    Opcode& opcode = instruction.opcode;
    opcode.action = action;
    opcode.elements = read_vector(instruction, read);
    if (opcode.elements == 1 || opcode.element_size % opcode.elements != 0)
      fail("the vector has the wrong length");
    opcode.element_size /= opcode.elements;
  }

  void read_address(Instruction& instruction) {
    tokens_.expect("[");
    instruction.first = source();
    if (tokens_.accept("+")) instruction.immediate = tokens_.number();
    tokens_.expect("]");
  }

  /// `(result), function, (arguments)`, where either list may be missing.
  Call read_call() {
    Call call;
    read_list([&] { call.results.push_back(names_.variable(tokens_)); });
    tokens_.accept(",");
    if (tokens_.peek().starts_with('%')) fail("calls through a pointer are not modelled");
    call.function = function_named(tokens_.take());
    tokens_.accept(",");
    read_list([&] { call.arguments.push_back(names_.variable(tokens_)); });
    return call;
  }

  Slot source() {
    const Slot slot = names_.operand(tokens_);
    is_read_.resize(program_.registers.size());
    is_read_[slot] = true;
    return slot;
  }

  Slot destination() {
    const Slot slot = names_.operand(tokens_);
    if (program_.registers[slot].valid_until == forever) fail("the destination is no register");
    return slot;
  }

  void mark_used_loads() {
    is_read_.resize(program_.registers.size());
    for (Instruction& instruction : program_.code) {
      for (std::size_t i = 0; i < instruction.opcode.elements; ++i) {
        if (is_read_[instruction.others[i]])
          instruction.used_elements |= static_cast<std::uint8_t>(1U << i);
      }
    }
  }

  /// Most threads of a small launch do little but load their arguments. This makes that a move.
  void hoist_if_argument_load(Instruction& instruction) {
    const Opcode& opcode = instruction.opcode;
    const auto [address, valid_until] = program_.registers[instruction.first];
    if (opcode.action != Action::load || opcode.space != Space::parameter || opcode.elements > 1 ||
        valid_until != forever ||
        address >= address_of_variable(program_.functions[0].parameters.size()))
      return;
    const Slot loaded = names_.add_register();
    program_.argument_loads.push_back(instruction);
    instruction.first = std::exchange(program_.argument_loads.back().others[0], loaded);
    instruction.others[0] = loaded;
    instruction.opcode = opcode_named("mov.b64");
  }

  Module& module_;
  Program& program_;
  Names names_;
  Tokens tokens_{""};
  std::vector<bool> is_read_;
  std::unordered_map<std::string_view, std::size_t> labels_;
  std::vector<std::pair<std::size_t, std::string_view>> branches_;
};

}  // namespace

Program decode(Module& module, std::string_view kernel) {
  Program program;
  program.name = demangled(std::string{kernel});
  try {
    Decoder{module, program}.decode(kernel);
  } catch (const Fault& fault) {
    fail(fault.message, "\n  of ", program.name);
  }
  return program;
}

}  // namespace emulator
