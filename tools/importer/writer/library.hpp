// What the importer takes from the library's code for files, which is slow to compile.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "importer/graph/tensor.hpp"

namespace tautnn::importer {

/// Each file that the importer writes has this near its start.
inline constexpr std::string_view import_mark = "Imported by tautnn-import";

std::uint64_t digest_of(std::string_view bytes);
bool is_variable_name(std::string_view name);
/// Whether headers such as Arduino's define `name` as a macro.
bool is_hidden_macro(std::string_view name);
std::string safetensors_bytes(const std::map<std::string, Tensor>& tensors);
/// A safetensors file that `save` wrote, with the mark of an import in its metadata.
std::string with_mark(std::string safetensors);

}  // namespace tautnn::importer
