// JSON as a stream of events, so that no document tree is ever built.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <string>
#include <string_view>

#ifdef TAUTNN_JSON_ELSEWHERE  // Set by compiled_once.hpp.
#include <nlohmann/json_fwd.hpp>
#else
#include <nlohmann/json.hpp>
#endif

#include "tautnn/report/spelling.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// A value, or the start of an object or array.
struct JsonValue {
  enum class Kind : std::uint8_t { object, array, string, natural_number, null, other };
  Kind kind = Kind::other;
  /// How many objects and arrays enclose it.
  std::size_t depth = 0;
  /// The latest key of an object, at whatever depth.
  std::string_view key{};
  std::string_view text{};
  std::uint64_t number = 0;
};

using JsonVisitor = std::function<void(const JsonValue&)>;

/// Visits each value of a document. Returns what is wrong with the text, or nothing.
using JsonParser = std::string (*)(std::string_view, const JsonVisitor&);

inline constexpr std::size_t max_json_depth = 16;

/// The handler of nlohmann-json's SAX interface.
struct JsonEvents {
  using Kind = JsonValue::Kind;
  const JsonVisitor& visit;
  std::size_t depth = 0;
  std::string latest_key{}, problem{};

  bool emit(Kind kind, std::string_view content = {}, std::uint64_t number = 0) const {
    visit({kind, depth, latest_key, content, number});
    return true;
  }
  bool open(Kind kind) {
    emit(kind);
    if (++depth > max_json_depth) problem = text("it nests over ", max_json_depth, " levels deep");
    return problem.empty();
  }
  bool close() {
    --depth;
    return true;
  }

  bool null() const { return emit(Kind::null); }
  bool boolean(bool) const { return emit(Kind::other); }
  bool number_integer(std::int64_t) const { return emit(Kind::other); }
  bool number_unsigned(std::uint64_t n) const { return emit(Kind::natural_number, {}, n); }
  bool number_float(double, const std::string&) const { return emit(Kind::other); }
  bool string(const std::string& content) const { return emit(Kind::string, content); }
  bool binary(const auto&) const { return emit(Kind::other); }
  bool start_object(std::size_t) { return open(Kind::object); }
  bool start_array(std::size_t) { return open(Kind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(const std::string& name) {
    latest_key = name;
    return true;
  }
  bool parse_error(std::size_t position, const std::string&, const auto&) {
    problem = text("it is not valid JSON in UTF-8, at its byte ", position);
    return false;
  }
};

/// The one JsonParser. It is a template, named only by templates and passed down as a pointer, so
/// that a program which loads nothing does not compile it.
template <class Json = nlohmann::json>
std::string parse_json(std::string_view document, const JsonVisitor& visit) {
  JsonEvents events{visit};
  Json::sax_parse(document.data(), document.data() + document.size(), &events);
  return events.problem;
}

/// A JSON string, which also suits a message. What is not printable text is replaced.
inline std::string in_quotes(std::string_view content) {
  return text(std::quoted(one_line(content)));
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
