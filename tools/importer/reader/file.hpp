// A model's file as plain data, whatever its format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "importer/graph/value.hpp"

namespace tautnn::importer {

struct Body;
class Call;

/// A single number or text is a list of one.
struct Attribute {
  enum class Holds : std::uint8_t { integers, reals, texts, tensor, graph, other };
  Holds holds = Holds::other;
  Numbers numbers{};
  std::vector<std::string> texts{};
  Value tensor{};
  std::shared_ptr<const Body> graph{};
};

struct Dimension {
  /// `none` if it is free.
  std::size_t size;
  std::string name;
};

/// A value, as the file declares it.
struct Declaration {
  std::string name;
  Type type;
  std::optional<std::vector<Dimension>> shape;
  std::optional<Coding> coding{};
  /// Why its type is `other`, such as "holds int16", if the format's reader says.
  std::string oddity{};
};

struct Operation {
  std::string name, type, domain;
  std::vector<std::string> inputs, outputs;
  std::map<std::string, Attribute> attributes;
  Origin origin{};
  /// Its inputs and outputs again, in a format that declares every value.
  std::vector<Declaration> operands{}, results{};
};

/// A value that a call takes from the one before.
struct Variable {
  std::string name;
  /// What the first call takes.
  Value first;
  /// Its value when a call starts, which no operation gives, and when the call ends.
  Declaration before, after;
};

struct Body {
  std::vector<Operation> operations;
  std::map<std::string, Value> constants;
  std::vector<Declaration> inputs, outputs;
  std::vector<Variable> variables{};
};

struct File {
  Body body;
  /// Runs the format's function for an operator, or refuses it.
  std::function<Values(const Operation&, Call&)> convert;
  /// That of ONNX's default domain.
  std::int64_t opset = 0;
  /// The files of its external data.
  std::set<std::filesystem::path> data_files{};
};

}  // namespace tautnn::importer
