#include "cuda/emulator/ptx/module.hpp"

#include <cstring>

#include "cuda/emulator/fault.hpp"
#include "cuda/emulator/ptx/declaration.hpp"

namespace emulator {

Module::Module(std::string_view ptx, Memory& memory) : memory_(&memory) {
  for (Tokens tokens{ptx}; !tokens.rest().empty();) {
    const std::string_view start = tokens.rest(), word = tokens.peek();
    if (word == ".entry" || word == ".func") {
      index_function(tokens);
      continue;
    }
    tokens.take();
    if (word == ".version" || word == ".target") {
      tokens.take();
    } else if (word == ".address_size") {
      tokens.expect("64");
    } else if (word == ".global" || word == ".const" || word == ".shared") {
      definitions_[read_declaration(tokens).name] = start;
      tokens.skip_past(";");
    } else if (word != ".visible" && word != ".weak" && word != ".extern") {
      fail("unknown directive `", word, "`");
    }
  }
}

void Module::index_function(Tokens& tokens) {
  const std::string_view start = tokens.rest();
  tokens.take();
  if (tokens.accept("(")) tokens.skip_past(")");
  const std::string_view name = tokens.take();
  while (!tokens.accept("{")) {
    if (tokens.take() == ";") return;
  }
  definitions_[name] = start;
  for (int depth = 1; depth > 0;) {
    const std::string_view token = tokens.take();
    if (token == "{") ++depth;
    if (token == "}") --depth;
  }
}

std::optional<Tokens> Module::definition_of(std::string_view name) const {
  const auto found = definitions_.find(name);
  if (found == definitions_.end()) return std::nullopt;
  return Tokens{found->second};
}

std::uint64_t Module::address_of(std::string_view name) {
  if (const auto found = addresses_.find(name); found != addresses_.end()) return found->second;
  Tokens tokens = definition_of(name).value_or(Tokens{""});
  const bool constant = tokens.accept(".const");
  if (!constant && !tokens.accept(".global")) fail("`", name, "` is no known register or variable");
  const Declaration declared = read_declaration(tokens);
  Region& region = memory_->allocate(declared.size, constant ? Origin::constant : Origin::variable);
  addresses_[name] = region.base();

  std::byte* const bytes = region.write(region.base(), declared.size, Clock::at_start());
  std::memset(bytes, 0, declared.size);
  if (tokens.accept("=")) {
    const bool is_list = tokens.accept("{");
    std::size_t offset = 0;
    do {
      if (offset == declared.size) fail("`", name, "` has too many initial values");
      const std::uint64_t value = read_initial_value(tokens);
      std::memcpy(bytes + offset, &value, declared.element_size);
      offset += declared.element_size;
    } while (tokens.accept(","));
    if (is_list) tokens.expect("}");
  }
  tokens.expect(";");
  return region.base();
}

/// A number, or an address as in `generic(table)+4`.
std::uint64_t Module::read_initial_value(Tokens& tokens) {
  if (tokens.at_number()) return tokens.number();
  const bool generic = tokens.accept("generic");
  if (generic) tokens.expect("(");
  const std::uint64_t address = address_of(tokens.take());
  if (generic) tokens.expect(")");
  return tokens.accept("+") ? address + tokens.number() : address;
}

}  // namespace emulator
