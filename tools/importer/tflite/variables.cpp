#include "importer/tflite/variables.hpp"

#include <algorithm>
#include <utility>

#include "importer/refusal.hpp"

namespace tautnn::importer::tflite {
namespace {

/// The names of variables, by those of their handles.
using Handles = std::map<std::string, std::string>;

Handles handles_in(const Body& body) {
  Handles handles;
  for (const Operation& each : body.operations) {
    if (each.type != "VAR_HANDLE" || each.outputs.size() != 1) continue;
    std::string& name = handles[each.outputs[0]];
    for (const auto& [field, part] : each.attributes) {  // Its container, and then its own name.
      for (const std::string& word : part.texts) name += (name.empty() ? "" : "/") + word;
    }
  }
  return handles;
}

const std::string& variable_of(const Operation& operation, const Handles& handles) {
  const std::size_t results = operation.type == "READ_VARIABLE" ? 1 : 0;
  if (operation.outputs.size() != results || operation.inputs.size() != 2 - results ||
      !handles.contains(operation.inputs[0]))
    fail("it is damaged: a ", operation.type, " lacks its variable or its value");
  return handles.at(operation.inputs[0]);
}

std::map<std::string, Value> first_values(const Body& setup) {
  const Handles handles = handles_in(setup);
  std::map<std::string, Value> values;
  for (const Operation& each : setup.operations) {
    if (each.type == "VAR_HANDLE") continue;
    if (each.type != "ASSIGN_VARIABLE")
      fail("its variables must start from constants, but it computes them with ",
           in_quotes(each.type));
    const std::string& name = variable_of(each, handles);
    const auto constant = setup.constants.find(each.inputs[1]);
    if (constant != setup.constants.end() && constant->second.type != Type::other)
      values[name] = constant->second;
  }
  return values;
}

std::optional<Grid> declared_grid(const Declaration& declared) {
  return declared.coding ? std::optional{declared.coding->grid} : std::nullopt;
}

/// Runtimes copy a variable's bytes, whatever scales the file gives them.
void check_same_kind(const std::string& name, const Declaration& read, Type type,
                     const std::optional<Grid>& grid) {
  if (read.type != type || declared_grid(read) != grid)
    fail("the variable ", in_quotes(name),
         " is read with another type, scale or zero point than it is written with");
}

}  // namespace

void resolve_variables(Body& body, const Body& setup) {
  const Handles handles = handles_in(body);
  const std::map<std::string, Value> firsts = first_values(setup);
  std::map<std::string, Declaration> latest;
  std::map<std::string, Variable> read_first;
  const auto check = [&](const std::string& name, const Declaration& read) {
    const Declaration& held = latest.at(name);
    const auto constant = body.constants.find(held.name);
    check_same_kind(name, read, held.type,
                    constant == body.constants.end() ? declared_grid(held) : constant->second.grid);
  };
  for (Operation& each : std::exchange(body.operations, {})) {
    if (each.type == "ASSIGN_VARIABLE") {
      const std::string& name = variable_of(each, handles);
      latest.insert_or_assign(name, each.operands[1]);
    } else if (each.type == "READ_VARIABLE") {
      const std::string name = variable_of(each, handles);
      const Declaration& read = each.results[0];
      if (read.type == Type::other)
        fail("the variable ", in_quotes(name), " ", read.oddity, ", which is not supported");
      if (const auto [held, is_first] = latest.try_emplace(name, read); !is_first) {
        check(name, read);
        each.operands = {held->second};
        each.inputs = {held->second.name};
        body.operations.push_back(std::move(each));
        continue;
      }
      if (!firsts.contains(name)) fail("the variable ", in_quotes(name), " has no first value");
      check_same_kind(name, read, firsts.at(name).type, firsts.at(name).grid);
      read_first.emplace(name, Variable{name, firsts.at(name), read, read});
    } else if (each.type != "VAR_HANDLE" && each.type != "CALL_ONCE") {
      body.operations.push_back(std::move(each));
    }
  }
  for (auto& [name, variable] : read_first) {
    check(name, variable.before);
    variable.after = latest.at(name);
    body.variables.push_back(std::move(variable));
  }
}

}  // namespace tautnn::importer::tflite
