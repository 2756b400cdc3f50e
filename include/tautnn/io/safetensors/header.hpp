// The JSON header of a safetensors file, and the format's rules for it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/io/json.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// A file starts with the size of its header, in this many bytes.
inline constexpr std::size_t prefix_bytes = 8;
/// The limit of the reference implementation.
inline constexpr std::uint64_t max_header_bytes = 100'000'000;
inline constexpr std::size_t max_key_bytes = 1024, max_rank = 64;

inline constexpr std::string_view metadata_key = "__metadata__";
/// Entries of the metadata that start otherwise belong to other programs.
inline constexpr std::string_view own_prefix = "tautnn.";

struct Dtype {
  std::string_view name;
  std::size_t bytes;
  /// All set in a NaN or infinity.
  std::uint64_t exponent_bits;
};

inline constexpr Dtype f16{"F16", 2, 0x7C00}, bf16{"BF16", 2, 0x7F80}, f32{"F32", 4, 0x7F800000},
    f64{"F64", 8, 0x7FF0000000000000}, i64{"I64", 8, 0};
/// Only int8 models have these.
inline constexpr Dtype i8{"I8", 1, 0}, i32{"I32", 4, 0};

/// Null for a type that a file may hold, but a model cannot take.
inline const Dtype* find_dtype(std::string_view name) {
  for (const Dtype* dtype : {&f32, &f64, &f16, &bf16, &i64}) {
    if (dtype->name == name) return dtype;
  }
  return nullptr;
}

struct Entry {
  std::string dtype;
  std::vector<std::uint64_t> shape;
  /// The first byte and the one past the last, counted from the end of the header.
  std::vector<std::uint64_t> offsets;
};

using TextMap = std::map<std::string, std::string, std::less<>>;

struct Header {
  std::map<std::string, Entry, std::less<>> tensors;
  TextMap metadata;
};

/// Builds a Header from JSON values, and throws at the first that does not belong.
class HeaderBuilder {
  using Kind = JsonValue::Kind;

 public:
  explicit HeaderBuilder(std::string_view file) : file_(file) {}

  void add(const JsonValue& value) {
    if (value.depth == 0) {
      if (value.kind != Kind::object) fail(file_, ": expected a JSON object as the header");
    } else if (value.depth == 1) {
      start_entry(value);
    } else if (entry_ == nullptr) {
      add_metadata(value);
    } else if (value.depth == 2) {
      start_field(value);
    } else if (list_ != nullptr) {
      if (value.kind != Kind::natural_number || list_->size() == max_rank) reject_entry();
      list_->push_back(value.number);
    }
  }

  Header finish() {
    finish_entry();
    return std::move(header_);
  }

 private:
  static constexpr std::array<std::string_view, 3> fields{"dtype", "shape", "data_offsets"};

  void start_entry(const JsonValue& value) {
    finish_entry();
    if (value.key.size() > max_key_bytes) {
      fail(file_, ": expected keys of at most ", max_key_bytes, " bytes, found ", value.key.size());
    }
    key_ = value.key;
    if (key_ == metadata_key) {
      if (std::exchange(has_metadata_, true)) reject_repeat(key_);
      if (value.kind != Kind::object && value.kind != Kind::null) reject_metadata();
      return;
    }
    const auto [place, is_new] = header_.tensors.try_emplace(key_);
    if (!is_new) reject_repeat(key_);
    if (value.kind != Kind::object) reject_entry();
    entry_ = &place->second;
    seen_ = {};
  }

  void finish_entry() {
    if (entry_ == nullptr) return;
    if (seen_ != std::array{true, true, true} || entry_->offsets.size() != 2) reject_entry();
    entry_ = nullptr;
  }

  void start_field(const JsonValue& value) {
    list_ = nullptr;
    const auto field = static_cast<std::size_t>(std::find(fields.begin(), fields.end(), value.key) -
                                                fields.begin());
    if (field == fields.size()) return;  // The reference implementation passes over it too.
    if (std::exchange(seen_[field], true)) reject_entry();
    if (field == 0) {
      if (value.kind != Kind::string || value.text.size() > max_key_bytes) reject_entry();
      entry_->dtype = value.text;
    } else {
      if (value.kind != Kind::array) reject_entry();
      list_ = field == 1 ? &entry_->shape : &entry_->offsets;
    }
  }

  void add_metadata(const JsonValue& value) {
    if (value.kind != Kind::string) reject_metadata();
    if (!value.key.starts_with(own_prefix)) return;
    if (!header_.metadata.emplace(value.key, value.text).second) reject_repeat(value.key);
  }

  [[noreturn]] void reject_entry() const {
    fail(file_, ": expected the header to give ", in_quotes(key_),
         " one dtype, one shape and two data_offsets, with whole numbers of at least 0");
  }
  [[noreturn]] void reject_metadata() const {
    fail(file_, ": expected ", metadata_key, " to map strings to strings");
  }
  [[noreturn]] void reject_repeat(std::string_view key) const {
    fail(file_, ": the header has ", in_quotes(key), " twice");
  }

  std::string_view file_;
  Header header_;
  std::string key_;
  Entry* entry_ = nullptr;
  std::vector<std::uint64_t>* list_ = nullptr;
  std::array<bool, fields.size()> seen_{};
  bool has_metadata_ = false;
};

/// Whether the shape's elements take exactly `bytes`. It divides, as a product could overflow.
inline bool fills(const Entry& entry, const Dtype& dtype, std::uint64_t bytes) {
  for (const std::uint64_t extent : entry.shape) {
    if (extent == 0) return bytes == 0;
  }
  for (const std::uint64_t extent : entry.shape) {
    if (bytes % extent != 0) return false;
    bytes /= extent;
  }
  return bytes == dtype.bytes;
}

/// Throws `what`, with a line for each of the `problems`, if there are any.
inline void fail_if_any(std::string_view what, const std::vector<std::string>& problems) {
  if (problems.empty()) return;
  std::string lines;
  for (const std::string& problem : problems) lines.append("\n  ").append(problem);
  fail(what, ":", lines);
}

/// The tensors must cover the `data_bytes` after the header, with no gap and no overlap.
inline void check_offsets(const Header& header, std::uint64_t data_bytes, std::string_view file) {
  using Range = std::pair<std::uint64_t, std::uint64_t>;
  std::multimap<Range, const std::pair<const std::string, Entry>*> in_order;
  for (const auto& tensor : header.tensors) {
    in_order.emplace(Range{tensor.second.offsets[0], tensor.second.offsets[1]}, &tensor);
  }
  std::vector<std::string> problems;
  std::uint64_t covered = 0;
  for (const auto& [range, tensor] : in_order) {
    const auto [begin, end] = range;
    const Entry& entry = tensor->second;
    const Dtype* dtype = find_dtype(entry.dtype);
    std::string problem;
    if (end < begin) {
      problem = "are in the wrong order";
    } else if (end > data_bytes) {
      problem = text("lie past the ", data_bytes, " bytes of data; the file may be truncated");
    } else if (begin != covered) {
      problem = text(begin < covered ? "overlap" : "leave a gap after",
                     " the data before, which ends at ", covered);
    } else if (dtype != nullptr && !fills(entry, *dtype, end - begin)) {
      problem = text("do not suit ", dtype->name, " of shape ", shape_text(entry.shape));
    }
    if (!problem.empty()) {
      problems.push_back(text(in_quotes(tensor->first), ": the offsets ", shape_text(entry.offsets),
                              " ", problem));
    }
    if (end <= data_bytes) covered = std::max(covered, end);
  }
  if (problems.empty() && covered < data_bytes) {
    problems.push_back(text(data_bytes - covered, " bytes follow the last tensor"));
  }
  fail_if_any(text(file, " is damaged"), problems);
}

inline Header read_header(std::string_view json, std::uint64_t data_bytes, std::string_view file,
                          JsonParser parse) {
  HeaderBuilder builder{file};
  const std::string problem = parse(json, [&](const JsonValue& value) { builder.add(value); });
  if (!problem.empty()) fail(file, ": cannot read the header: ", problem);
  Header header = builder.finish();
  check_offsets(header, data_bytes, file);
  return header;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
