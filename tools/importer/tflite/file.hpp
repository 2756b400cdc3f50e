// Reads TFLite files. Only file.cpp sees FlatBuffers.
#pragma once

#include <string>

#include "importer/reader/file.hpp"

namespace tautnn::importer::tflite {

bool has_identifier(const std::string& bytes);
/// The file's first graph. Quantised constants become the real numbers that they stand for, but
/// int32 biases stay as they are.
File parse(const std::string& bytes);

}  // namespace tautnn::importer::tflite
