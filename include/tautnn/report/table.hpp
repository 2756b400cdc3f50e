// A table of labels and numbers, as aligned text or as CSV.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/report/spelling.hpp"
#include "tautnn/support/file.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// `label` as a CSV field that a spreadsheet shows and never runs.
inline std::string csv_label(std::string_view label) {
  std::string field;
  const std::size_t start = label.find_first_not_of(" \t\r\n");
  const std::string_view visible = label.substr(std::min(start, label.size()));
  const bool signed_number = visible.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  if (visible.starts_with('=') || visible.starts_with('@') ||
      ((visible.starts_with('-') || visible.starts_with('+')) && !signed_number)) {
    field += '\'';
  }
  for_each_character(
      label, [&](char32_t code, std::string_view bytes) { field += code == '"' ? "\"\"" : bytes; });
  const bool needs_quotes = field.find_first_of(",;\"\t\r\n") != std::string::npos ||
                            field.starts_with(' ') || field.ends_with(' ');
  return needs_quotes ? '"' + field + '"' : field;
}

/// One entry of a Table, in both of its spellings. CSV keeps every digit.
struct TableCell {
  TableCell(const std::string& label) : shown(one_line(label)), csv(csv_label(label)) {}
  TableCell(const char* label) : TableCell(std::string(label)) {}
  TableCell(std::size_t count) : shown(Digits(count).view()), csv(shown) {}
  TableCell(double value) : shown(rounded(value).view()), csv(Digits(value).view()) {}
  TableCell(const std::optional<double>& value) : shown("n/a") {
    if (value) *this = TableCell(*value);
  }

  std::string shown;
  std::string csv;
};

/// Rows of equal length, of which the first is the header.
struct Table {
  std::vector<std::vector<TableCell>> rows;

  /// The first column is aligned to the left, and the others to the right.
  std::string aligned() const {
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
      for (std::size_t c = 0; c < row.size(); ++c) {
        widths[c] = std::max(widths[c], text_columns(row[c].shown));
      }
    }
    std::string lines;
    for (const auto& row : rows) {
      for (std::size_t c = 0; c < row.size(); ++c) {
        const std::size_t padding = widths[c] - text_columns(row[c].shown);
        if (c > 0) lines.append(padding + 2, ' ');
        lines += row[c].shown;
        if (c == 0 && row.size() > 1) lines.append(padding, ' ');
      }
      lines += '\n';
    }
    return lines;
  }

  std::string csv() const {
    std::string lines;
    for (const auto& row : rows) {
      for (const TableCell& cell : row) lines.append(cell.csv).push_back(',');
      lines.back() = '\n';
    }
    return lines;
  }
};

template <class T>
concept HasTable = requires(const T& source) {
  { source.table() } -> std::same_as<Table>;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// A report, a confusion matrix or a History as the text of a CSV file.
template <detail::HasTable Source>
std::string to_csv(const Source& source) {
  return source.table().csv();
}

/// Saves a report, a confusion matrix or a History. A failure leaves the previous file whole.
template <detail::HasTable Source>
void save_csv(const Source& source, const std::filesystem::path& path) {
  detail::write_file(path, to_csv(source));
}

}  // namespace tautnn::inline TAUTNN_TARGET
