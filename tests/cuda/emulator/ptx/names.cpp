#include "cuda/emulator/ptx/names.hpp"

#include <algorithm>

#include "cuda/emulator/fault.hpp"

namespace emulator {

Names::Names(Module& module, Program& program) : module_(&module), program_(&program) {
  literal(0);
  for (const char* name :
       {"%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z", "%ctaid.x", "%ctaid.y",
        "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z"})
    scopes_[0].slots[name] = add_register({0, forever});
}

Slot Names::add_register(Register initial) {
  program_->registers.push_back(initial);
  return static_cast<Slot>(program_->registers.size() - 1);
}

Slot Names::literal(Bits bits) {
  const auto [entry, is_new] = literals_.try_emplace(bits);
  if (is_new) entry->second = add_register({bits, forever});
  return entry->second;
}

void Names::declare_registers(Tokens& tokens) {
  size_of_type(tokens.take());
  do {
    const std::string_view name = tokens.take();
    if (tokens.accept("<")) {
      scopes_.back().families[name] = tokens.number();
      tokens.expect(">");
    } else {
      scopes_.back().slots[name] = add_register();
    }
  } while (tokens.accept(","));
}

std::size_t Names::add_variable(Space space, std::size_t size) {
  if (size > variable_spacing / 2) fail("a variable of ", size, " bytes is too large for a GPU");
  const auto is_dynamic = [](const Variable& variable) { return variable.size == 0; };
  if (size == 0 && std::any_of(program_->variables.begin(), program_->variables.end(), is_dynamic))
    fail("two names for the dynamic shared memory are not modelled");
  if (space == Space::shared) program_->shared_bytes += size;
  program_->variables.push_back({space, size});
  return program_->variables.size() - 1;
}

void Names::name_variable(std::string_view name, std::size_t index) {
  scopes_.back().slots[name] = literal(address_of_variable(index));
}

Slot Names::module_variable(std::string_view name) {
  Tokens tokens = module_->definition_of(name).value_or(Tokens{""});
  if (!tokens.accept(".shared")) return literal(module_->address_of(name));
  return literal(address_of_variable(add_variable(Space::shared, read_declaration(tokens).size)));
}

Slot Names::operand(Tokens& tokens) {
  if (tokens.at_number()) return literal(tokens.number());
  const std::string_view name = tokens.take();
  const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (std::size_t depth = scopes_.size(); depth-- > 0;) {
    Scope& scope = scopes_[depth];
    if (const auto found = scope.slots.find(name); found != scope.slots.end()) return found->second;
    const auto found = scope.families.find(family);
    if (found != scope.families.end() &&
        Tokens{name.substr(family.size())}.number() < found->second)
      return scope.slots[name] = add_register();
  }
  return scopes_[0].slots[name] = module_variable(name);
}

std::size_t Names::variable(Tokens& tokens) {
  const std::string_view name = tokens.peek();
  const std::size_t index = program_->registers[operand(tokens)].bits / variable_spacing - 1;
  if (index >= program_->variables.size()) fail("`", name, "` is no .param variable");
  return index;
}

}  // namespace emulator
