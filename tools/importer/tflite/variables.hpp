// The variables in which a streaming model keeps its past from one call to the next.
#pragma once

#include "importer/reader/file.hpp"

namespace tautnn::importer::tflite {

/// Replaces the reads and assignments of `body` by its `variables`. `setup` is the graph that runs
/// once before it, and may be empty.
void resolve_variables(Body& body, const Body& setup);

}  // namespace tautnn::importer::tflite
