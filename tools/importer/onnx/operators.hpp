// The tables of ONNX's operators. TFLite's use those that mean the same.
#pragma once

#include <string>

#include "importer/reader/call.hpp"

namespace tautnn::importer::onnx {

inline constexpr std::int64_t first_opset = 7, last_opset = 23;

/// Null, if it is not supported.
const Operators::mapped_type* find_operator(const std::string& type,
                                            const std::string& domain = {});
Values convert(const Operation& operation, Call& call);

// A file for each.
Operators elementwise_operators();
Operators shape_operators();
Operators indexing_operators();
Operators reduction_operators();
Operators window_operators();
Operators resize_operators();
Operators sequence_operators();
Operators quantization_operators();
/// Those of the domain ai.onnx.ml.
Operators learning_operators();

/// What Gather gives.
Value gathered(const Value& x, std::size_t axis, const Value& indices);
Value cast(const Value& x, Type to);
/// GELU's form with tanh.
Value approximate_gelu(const Value& x);

}  // namespace tautnn::importer::onnx
