// The names and the format version that travel with weights.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/io/safetensors/reader.hpp"
#include "tautnn/io/safetensors/writer.hpp"

namespace tautnn {

/// What a model's inputs, outputs and classes are called, as in a `Dataset` and in `CsvOptions`.
struct Metadata {
  std::vector<std::string> feature_names{};
  std::vector<std::string> target_names{};
  std::vector<std::string> class_names{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// A data set, or anything else with the fields of Metadata.
template <class Data>
concept HasNames = requires(const Data& data) {
  Metadata{data.feature_names, data.target_names, data.class_names};
};

/// One that does not convert to Metadata by itself.
template <class Data>
concept HasOwnNames = HasNames<Data> && !std::is_base_of_v<Metadata, Data>;

Metadata names_of(const HasNames auto& data) {
  return {data.feature_names, data.target_names, data.class_names};
}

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

/// Writes a JSON list. A name that is not printable UTF-8 becomes the list of its bytes, so that it
/// still matches the CSV file that it came from.
inline void write_names(TensorFileWriter& writer, std::string_view list_name, const Names& names) {
  std::string list;
  for (const std::string& name : names) {
    list += list.empty() ? "[" : ", ";
    list += one_line(name) == name
                ? in_quotes(name)
                : shape_text(std::vector<unsigned char>(name.begin(), name.end()));
  }
  if (!list.empty()) writer.metadata[own_key(list_name)] = list + "]";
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

inline constexpr std::string_view format_version = "1";

inline void write_metadata(TensorFileWriter& writer, const Metadata& metadata) {
  writer.metadata[own_key("version")] = format_version;
  for (const auto& [name, list] : name_lists) write_names(writer, name, metadata.*list);
}

/// A file from PyTorch has no version, and may have no names.
inline Metadata read_metadata(const TensorFile& file) {
  const std::string_view version = own_entry(file, "version");
  if (!version.empty() && version != format_version) {
    fail(file.name, ": expected format version ", format_version, ", found ", in_quotes(version),
         "; it needs a later release of tautnn");
  }
  Metadata metadata;
  for (const auto& [name, list] : name_lists) metadata.*list = read_names(file, name);
  return metadata;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
