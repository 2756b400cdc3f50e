// Writes a model's weights as a C++ header, for a View in flash.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/io/weights.hpp"
#include "tautnn/report/spelling.hpp"
#include "tautnn/support/path_text.hpp"
#include "tautnn/weights/exported.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// Whether a program can give a global variable this name.
inline bool is_variable_name(std::string_view name) {
  constexpr std::string_view taken =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
      "char16_t char32_t class compl concept const consteval constexpr constinit const_cast "
      "continue co_await co_return co_yield decltype default delete do double dynamic_cast else "
      "enum explicit export extern false float for friend goto if inline int long main mutable "
      "namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
      "register reinterpret_cast requires return short signed sizeof static static_assert "
      "static_cast std struct switch tautnn template this thread_local throw true try typedef "
      "typeid typename union unsigned using virtual void volatile wchar_t while xor xor_eq ";
  const auto is_allowed = [](unsigned char c) {
    return c < 0x80 && is_name_character(static_cast<char>(c));
  };
  return !name.empty() && (name[0] < '0' || name[0] > '9') &&
         std::all_of(name.begin(), name.end(), is_allowed) &&
         taken.find(text(" ", name, " ")) == std::string_view::npos;
}

inline void expect_variable_name(std::string_view name) {
  if (is_variable_name(name)) return;
  fail("export_header: expected a name that a C++ variable can have, found ", in_quotes(name));
}

/// A literal of exactly these bytes, in plain ASCII. Octal escapes, unlike hex, have an end.
inline std::string string_literal(std::string_view content) {
  std::string literal = "\"";
  for (const char c : content) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?') {
      literal += c;
    } else {
      const unsigned byte = static_cast<unsigned char>(c);
      literal += text("\\", byte / 64, byte / 8 % 8, byte % 8);
    }
  }
  return literal + '"';
}

template <class T>
void append_hex_literal(std::string& source, T value) {
  const Digits digits{value, std::chars_format::hex};
  const bool negative = digits.view().starts_with('-');
  source.append(negative ? "-0x" : "0x").append(digits.view().substr(negative ? 1 : 0));
  if (sizeof(T) == 4) source += 'F';
}

inline std::string name_arrays(std::string_view name, const Metadata& metadata) {
  std::string source;
  for (const auto& [list_name, list] : name_lists) {
    const Names& names = metadata.*list;
    if (names.empty()) continue;
    source += text("\ninline constexpr std::array<const char*, ", names.size(), "> ", name, "_",
                   list_name, "{\n");
    for (const std::string& each : names) source += text("    ", string_literal(each), ",\n");
    source += "};\n";
  }
  return source;
}

/// What a `RowEncoder` takes.
inline std::string encoding_source(std::string_view name, const Encoding& encoding) {
  if (encoding.empty()) return {};
  // With its length, so that no compiler has to count it.
  const auto view = [](const std::string& words) {
    return text("{", string_literal(words), ", ", words.size(), "}");
  };
  std::string lists, columns;
  std::size_t first = 0, place = 0;
  for (const EncodedColumn& column : encoding.features) {
    const std::string list = column.categories.empty() ? "{}" : text(name, "_categories_", place);
    if (!column.categories.empty()) {
      lists += text("\ninline constexpr std::array<std::string_view, ", column.categories.size(),
                    "> ", list, "{{\n");
      for (const std::string& category : column.categories)
        lists += text("    ", view(category), ",\n");
      lists += "}};\n";
    }
    columns +=
        text("    {", view(column.name), ", tautnn::ColumnKind::", name_of(column.kind, kind_names),
             ", ", first, ", ", list, ", ", column.origin, "},\n");
    first += column.width();
    ++place;
  }
  std::string gaps = encoding.missing == Missing::fill ? "true, " : "false, ";
  append_hex_literal(gaps, encoding.fill_value);
  return text(lists, "\ninline constexpr tautnn::ExportedEncoding<", place, "> ", name,
              "_encoding{{{\n", columns, "}}, ", gaps, "};\n");
}

inline constexpr std::string_view header_start =
    "// Written by tautnn::export_header, for a tautnn::View of the same network. Do not edit.\n"
    "// clang-format off\n// NOLINTBEGIN\n#pragma once\n\n#include <tautnn/core.hpp>\n\n";

inline std::string header_end(std::string_view name, const Metadata& metadata) {
  return name_arrays(name, metadata) + encoding_source(name, metadata.encoding) + "// NOLINTEND\n";
}

template <class T>
std::string header_source(const Slots& slots, const std::vector<T>& block, std::uint64_t signature,
                          std::string_view name, const Metadata& metadata) {
  constexpr std::size_t per_line = sizeof(T) == 4 ? 5 : 3;
  std::string source =
      text(header_start, "inline constexpr tautnn::ExportedWeights<", export_version, ", 0x",
           Digits(signature, 16).view(), "U, ", sizeof(T) == 4 ? "float" : "double", ", ",
           block.size(), "> ", name, "{{");
  for (const Role role : all_roles) {
    for (const Slot& slot : slots) {
      if (slot.state.role != role) continue;
      source += "\n    // " + string_literal(slot.key);
      for (std::size_t i = 0; i < slot.state.size(); ++i) {
        source += i % per_line == 0 ? "\n    " : " ";
        append_hex_literal(source, block[slot.offset + i]);
        source += ',';
      }
    }
  }
  return source.append("\n}};\n").append(header_end(name, metadata));
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io

namespace tautnn::inline TAUTNN_TARGET {

/// Writes the exact weights as the constexpr variable `name`: `constexpr View<Net> net{name};`.
/// Each list of names that is given becomes an array too, such as `name_class_names`, and an
/// encoding becomes `name_encoding`, for a `RowEncoder`. Like `save`, it refuses non-finite weights
/// and never leaves part of a file.
template <class Net, class T, class Backend>
void export_header(const View<Net, T, Backend>& model, const std::filesystem::path& path,
                   std::string_view name, const Metadata& metadata = {}) {
  namespace io = detail::io;
  io::expect_variable_name(name);
  detail::expect_identified_layers<Net>();
  const io::Slots slots = io::slots_of<Net>();
  const std::vector<T> block = io::host_copy<Backend>(model.data(), weight_count<Net>);
  io::refuse_non_finite(slots, block.data(), detail::path_text(path));
  detail::write_file(path, io::header_source(slots, block, detail::signature<Net>, name, metadata));
}

/// A Model adds the names that came with its weights, for each list that `metadata` lacks.
template <class Net, class T, class Backend>
void export_header(const Model<Net, T, Backend>& model, const std::filesystem::path& path,
                   std::string_view name, const Metadata& metadata = {}) {
  export_header(static_cast<const View<Net, T, Backend>&>(model), path, name,
                detail::io::completed(metadata, detail::io::names_kept_by(model)));
}

/// The same with the feature, target and class names of a data set.
template <class Network, detail::io::HasOwnNames Data>
void export_header(const Network& model, const std::filesystem::path& path, std::string_view name,
                   const Data& data) {
  export_header(model, path, name, detail::names_of(data));
}

}  // namespace tautnn::inline TAUTNN_TARGET
