// The tables of TFLite's operators.
#pragma once

#include <string>

#include "importer/reader/call.hpp"

namespace tautnn::importer::tflite {

/// Also applies the operator's fused activation, and puts quantised results on their grids.
Values convert(const Operation& operation, Call& call);

// A file for each.
Operators move_operators();
Operators window_operators();

/// ONNX's operator of that name, for one with the same inputs and meaning.
Operators::mapped_type as_onnx(const std::string& type);
/// The fused activation of `y`, on the grid of the operator's result if that has one.
Value finished(Call& call, const Value& y);

}  // namespace tautnn::importer::tflite
