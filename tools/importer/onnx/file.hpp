// Reads ONNX files. Only file.cpp sees protobuf.
#pragma once

#include <filesystem>
#include <string>

#include "importer/reader/file.hpp"

namespace tautnn::importer::onnx {

/// `bytes` are those of the file at `path`, beside which its external data lies.
File parse(const std::string& bytes, const std::filesystem::path& path);

/// For a number of `TensorProto.DataType`. Floats of 16 bits are `other`, except in constants.
Type type_from(std::int64_t data_type);

/// The module that a node comes from, by PyTorch's and TensorFlow's ways of naming nodes.
/// `name_scopes` are those that PyTorch's exporter lists, as it writes them.
Origin origin_of(const Operation& operation, const std::string& name_scopes);

}  // namespace tautnn::importer::onnx
