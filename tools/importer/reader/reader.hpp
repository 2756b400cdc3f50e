// From a model's file to a graph.
#pragma once

#include "importer/options.hpp"
#include "importer/reader/file.hpp"
#include "importer/reader/inputs.hpp"

namespace tautnn::importer {

/// The free size of the inputs becomes `length`. A refusal lists every node that is not supported.
Graph read_graph(const File& file, const Inputs& inputs, const Options& options,
                 std::size_t length);

}  // namespace tautnn::importer
