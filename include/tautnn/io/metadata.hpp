// The names and the format version that travel with weights.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/data/metadata.hpp"
#include "tautnn/io/encoding.hpp"
#include "tautnn/io/safetensors/reader.hpp"
#include "tautnn/io/safetensors/writer.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// Something with names that does not convert to Metadata by itself.
template <class Data>
concept HasOwnNames = HasNames<Data> && !std::is_base_of_v<Metadata, Data>;

using Names = std::vector<std::string>;

inline constexpr std::array<std::pair<std::string_view, Names Metadata::*>, 3> name_lists{
    {{"feature_names", &Metadata::feature_names},
     {"target_names", &Metadata::target_names},
     {"class_names", &Metadata::class_names}}};

inline std::string own_key(std::string_view name) { return text(own_prefix, name); }

/// The library's own entry `name`, or nothing.
inline std::string_view own_entry(const TensorFile& file, std::string_view name) {
  const auto entry = file.header.metadata.find(own_key(name));
  return entry == file.header.metadata.end() ? std::string_view{} : entry->second;
}

inline void write_names(TensorFileWriter& writer, std::string_view list_name, const Names& names) {
  if (!names.empty()) writer.metadata[own_key(list_name)] = names_json(names);
}

inline Names read_names(const TensorFile& file, std::string_view list_name) {
  using Kind = JsonValue::Kind;
  Names names;
  const auto reject = [&] {
    fail(file.name, ": expected a JSON list of strings as the metadata's ", own_key(list_name));
  };
  const auto add = [&](const JsonValue& value) {
    if (value.depth == 1 && (value.kind == Kind::string || value.kind == Kind::array)) {
      names.emplace_back(value.text);
    } else if (value.depth == 2 && value.kind == Kind::natural_number && value.number <= 0xFF) {
      names.back() += static_cast<char>(value.number);
    } else if (value.depth != 0 || value.kind != Kind::array) {
      reject();
    }
  };
  const std::string_view list = own_entry(file, list_name);
  if (!list.empty() && !file.parse(list, add).empty()) reject();
  return names;
}

inline constexpr std::string_view format_version = "1", int8_format_version = "2";

inline void write_metadata(TensorFileWriter& writer, const Metadata& metadata) {
  writer.metadata[own_key("version")] = format_version;
  for (const auto& [name, list] : name_lists) write_names(writer, name, metadata.*list);
  if (!metadata.encoding.empty())
    writer.metadata[own_key("encoding")] = encoding_json(metadata.encoding);
}

inline bool holds_int8(const TensorFile& file) {
  return own_entry(file, "version") == int8_format_version;
}

/// A file from PyTorch has no version, and may have no names.
inline Metadata read_metadata(const TensorFile& file) {
  const std::string_view version = own_entry(file, "version");
  if (!version.empty() && version != format_version && version != int8_format_version) {
    fail(file.name, ": expected format version ", format_version, " or ", int8_format_version,
         ", found ", in_quotes(version), "; it needs a later release of tautnn");
  }
  Metadata metadata;
  for (const auto& [name, list] : name_lists) metadata.*list = read_names(file, name);
  metadata.encoding = read_encoding(file, own_entry(file, "encoding"));
  return metadata;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
