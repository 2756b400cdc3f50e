// An Encoding as JSON, for a file's metadata.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/data/encoding.hpp"
#include "tautnn/io/safetensors/reader.hpp"
#include "tautnn/support/from_chars.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

// In the order of their enums.
inline constexpr std::array<std::string_view, 6> kind_names{"number", "boolean", "date",
                                                            "time",   "one_hot", "index"};
inline constexpr std::array<std::string_view, 3> order_names{"day_first", "month_first",
                                                             "year_first"};
inline constexpr std::array<std::string_view, 4> missing_names{"error", "drop", "fill", "keep"};

std::string_view name_of(auto choice, const auto& names) {
  return names[static_cast<std::size_t>(choice)];
}

/// A name that is not printable UTF-8 becomes the list of its bytes, so that it still matches the
/// CSV file that it came from.
inline std::string name_json(const std::string& name) {
  return one_line(name) == name ? in_quotes(name)
                                : shape_text(std::vector<unsigned char>(name.begin(), name.end()));
}

inline std::string names_json(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names)
    list.append(list.empty() ? "" : ", ").append(name_json(name));
  return text("[", list, "]");
}

inline std::string columns_json(const std::vector<EncodedColumn>& columns) {
  std::string list;
  for (const EncodedColumn& column : columns) {
    list +=
        text(list.empty() ? "" : ", ", R"({"name": )", name_json(column.name), R"(, "position": )",
             column.position, R"(, "kind": )", in_quotes(name_of(column.kind, kind_names)));
    if (!column.categories.empty()) list += R"(, "categories": )" + names_json(column.categories);
    if (column.origin != 0) list += text(R"(, "origin": ")", column.origin, '"');
    if (column.date_order)
      list += R"(, "date_order": )" + in_quotes(name_of(*column.date_order, order_names));
    list += '}';
  }
  return text("[", list, "]");
}

inline std::string encoding_json(const Encoding& encoding) {
  return text(R"({"file_columns": )", encoding.file_columns,
              encoding.decimal ? text(R"(, "decimal": ")", *encoding.decimal, '"') : "",
              encoding.had_decimal_commas ? R"(, "found_decimal": ",")" : "", R"(, "missing": )",
              in_quotes(name_of(encoding.missing, missing_names)), R"(, "fill_value": )",
              in_quotes(Digits(encoding.fill_value).view()), R"(, "missing_markers": )",
              names_json(encoding.missing_markers), R"(, "features": )",
              columns_json(encoding.features), R"(, "targets": )", columns_json(encoding.targets),
              "}");
}

/// Takes the values of the JSON in order, and passes over fields that it does not know.
class EncodingReader {
 public:
  explicit EncodingReader(std::string_view file) : file_(file) {}

  void add(const JsonValue& value) {
    if (name_ != nullptr && value.depth > name_depth_) {
      expect(value.kind == Kind::natural_number && value.number <= 0xFF);
      *name_ += static_cast<char>(value.number);
      return;
    }
    name_ = nullptr;
    if (value.depth <= 3) in_categories_ = false;
    if (value.depth == 0) {
      expect(value.kind == Kind::object);
    } else if (value.depth == 1) {
      add_field(value);
    } else if (field_ == "missing_markers") {
      start_name(encoding_.missing_markers.emplace_back(), value);
    } else if (field_ == "features" || field_ == "targets") {
      std::vector<EncodedColumn>& columns =
          field_ == "features" ? encoding_.features : encoding_.targets;
      if (value.depth == 2) {
        expect(value.kind == Kind::object);
        columns.emplace_back();
      } else if (value.depth == 3) {
        add_to_column(columns.back(), value);
      } else if (in_categories_) {
        start_name(columns.back().categories.emplace_back(), value);
      }
    }
  }

  /// The CSV reader relies on what this checks.
  Encoding finish(bool is_json) const {
    expect(is_json && !encoding_.empty() && encoding_.file_columns <= std::size_t{1} << 20);
    std::vector<bool> taken(encoding_.file_columns);
    for (const auto* columns : {&encoding_.features, &encoding_.targets}) {
      for (const EncodedColumn& column : *columns) {
        const bool has_categories =
            column.kind == ColumnKind::one_hot || column.kind == ColumnKind::index;
        expect(column.position < taken.size() && !taken[column.position] &&
               has_categories != column.categories.empty());
        taken[column.position] = true;
      }
    }
    return encoding_;
  }

 private:
  using Kind = JsonValue::Kind;

  void expect(bool sound) const {
    if (!sound) fail(file_, ": the encoding of the columns in the metadata is damaged");
  }

  template <class Choice>
  Choice choose(const JsonValue& value, const auto& names) const {
    const auto found = std::find(names.begin(), names.end(), value.text);
    if (found == names.end()) {
      fail(file_, ": the encoding of the columns has the ", value.key, " ", in_quotes(value.text),
           "; it needs a later release of tautnn");
    }
    return static_cast<Choice>(found - names.begin());
  }

  std::size_t count(const JsonValue& value) const {
    expect(value.kind == Kind::natural_number);
    return static_cast<std::size_t>(value.number);
  }

  double number(const JsonValue& value, double limit) const {
    double parsed = 0;
    const std::string digits{value.text};
    const char* end = digits.data() + digits.size();
    const auto result = double_from_chars(digits.data(), end, parsed);
    expect(result.ec == std::errc{} && result.ptr == end && math::is_finite(parsed) &&
           math::abs(parsed) <= limit);
    return parsed;
  }

  void start_name(std::string& name, const JsonValue& value) {
    expect(value.kind == Kind::string || value.kind == Kind::array);
    name = value.text;
    name_ = &name;
    name_depth_ = value.depth;
  }

  void add_field(const JsonValue& value) {
    field_ = value.key;
    if (field_ == "file_columns") encoding_.file_columns = count(value);
    if (field_ == "found_decimal") encoding_.had_decimal_commas = value.text == ",";
    if (field_ == "decimal") encoding_.decimal = value.text == "," ? ',' : '.';
    if (field_ == "missing") encoding_.missing = choose<Missing>(value, missing_names);
    if (field_ == "fill_value") encoding_.fill_value = number(value, math::largest<double>);
  }

  void add_to_column(EncodedColumn& column, const JsonValue& value) {
    in_categories_ = value.key == "categories";
    if (value.key == "name") start_name(column.name, value);
    if (value.key == "position") column.position = count(value);
    if (value.key == "kind") column.kind = choose<ColumnKind>(value, kind_names);
    if (value.key == "origin") column.origin = static_cast<std::int64_t>(number(value, 0x1p53));
    if (value.key == "date_order") column.date_order = choose<DateOrder>(value, order_names);
  }

  std::string_view file_;
  Encoding encoding_;
  std::string field_;
  bool in_categories_ = false;
  /// The name whose bytes may follow.
  std::string* name_ = nullptr;
  std::size_t name_depth_ = 0;
};

inline Encoding read_encoding(const TensorFile& file, std::string_view json) {
  if (json.empty()) return {};
  EncodingReader reader{file.name};
  return reader.finish(
      file.parse(json, [&](const JsonValue& value) { reader.add(value); }).empty());
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
