// From an ONNX file to a graph.
#pragma once

#include "importer/onnx/file.hpp"
#include "importer/onnx/inputs.hpp"
#include "importer/options.hpp"

namespace tautnn::importer::onnx {

/// The free size of the inputs becomes `length`. A refusal lists every node that is not supported.
Graph read_graph(const File& file, const Inputs& inputs, const Options& options,
                 std::size_t length);

/// The module that a node comes from, by PyTorch's and TensorFlow's ways of naming nodes.
Origin origin_of(const Operation& operation);

}  // namespace tautnn::importer::onnx
