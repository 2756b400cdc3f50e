// What the tests of the CSV reader share. csv.cpp compiles the reader for all of them.
#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "data/values.hpp"
#include "tautnn/data/csv.hpp"
#include "testing/errors.hpp"

namespace tautnn::inline TAUTNN_TARGET {
extern template Dataset parse_csv(std::string_view, std::string_view, const CsvOptions&);
}

namespace testing {

using tautnn::CsvOptions;
using tautnn::Dataset;

/// It logs only to a stream of the caller's own.
inline Dataset parse(std::string_view text, CsvOptions options = {}) {
  if (options.log == &std::cerr) options.log = nullptr;
  return tautnn::parse_csv(text, "t.csv", options);
}

inline void check_refused(std::string_view text, std::initializer_list<std::string_view> parts,
                          const CsvOptions& options = {}) {
  INFO(text.substr(0, 200));
  check_error([&] { parse(text, options); }, parts);
}

/// Checks that `text` holds the three flowers below.
inline void check_flowers(std::string_view text, const Names& names = {"a", "b"},
                          const CsvOptions& options = {}) {
  INFO(text);
  Dataset data;
  CHECK_NOTHROW(data = parse(text, options));
  CHECK(values(data.x) == Floats{1.5F, -2, 3, 4.25F, 5, 6});
  CHECK(values(data.y) == Floats{1, 0, 1});
  CHECK(data.class_names == Names{"iris", "rose"});
  CHECK(data.feature_names == names);
}

inline constexpr std::string_view flower_rows = "1.5,-2,rose\n3,4.25,iris\n5,6,rose\n";

inline std::string above_flowers(std::string_view top) {
  return std::string{top}.append(flower_rows);
}

}  // namespace testing
