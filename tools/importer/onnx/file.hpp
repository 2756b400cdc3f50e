// An ONNX file as plain data. Only file.cpp sees protobuf.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "importer/graph/value.hpp"

namespace tautnn::importer::onnx {

struct Body;

/// A single number or text is a list of one.
struct Attribute {
  enum class Holds : std::uint8_t { integers, reals, texts, tensor, graph, other };
  Holds holds = Holds::other;
  Numbers numbers{};
  std::vector<std::string> texts{};
  Value tensor{};
  std::shared_ptr<const Body> graph{};
};

struct Operation {
  std::string name, type, domain;
  std::vector<std::string> inputs, outputs;
  std::map<std::string, Attribute> attributes;
  /// The scopes that PyTorch's exporter lists, as it writes them.
  std::string name_scopes;
};

struct Dimension {
  /// `none` if it is free.
  std::size_t size;
  std::string name;
};

/// An input or output, as the file declares it.
struct Declaration {
  std::string name;
  Type type;
  std::optional<std::vector<Dimension>> shape;
};

struct Body {
  std::vector<Operation> operations;
  std::map<std::string, Value> constants;
  std::vector<Declaration> inputs, outputs;
};

struct File {
  Body body;
  /// That of the default domain.
  std::int64_t opset = 0;
  /// The files of its external data.
  std::set<std::filesystem::path> data_files{};
};

/// Reads the file and its external data.
File read_file(const std::filesystem::path& path);

/// For a number of `TensorProto.DataType`. Floats of 16 bits are `other`, except in constants.
Type type_from(std::int64_t data_type);

}  // namespace tautnn::importer::onnx
