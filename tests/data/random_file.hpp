// A random table, and its text in a random dialect of CSV.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "data/values.hpp"
#include "tautnn/math/random.hpp"
#include "tautnn/support/error.hpp"

namespace testing {

class RandomFile {
 public:
  explicit RandomFile(std::uint64_t seed) : random_(tautnn::Seed{seed}) {
    separator_ = pick({",", ";", "\t", "   ", ", ", " ; "});
    line_end_ = pick({"\n", "\r\n", "\r"});
    quoted_ = below(4) == 0;
    const bool decimal_comma = below(2) == 0 && (quoted_ || separator_[0] != ',');
    const bool header = below(3) != 0;
    const bool index = header && separator_ != "   " && below(3) == 0;
    const std::size_t columns = 1 + below(6);
    text = pick({"", "\xEF\xBB\xBF"});
    if (header) {
      text += pick({"", "", "Export"}) + line_end_;
      if (index) add("");
      for (std::size_t column = 0; column < columns; ++column)
        add(tautnn::detail::text("x", column));
      add("y", true);
    }
    for (std::size_t row = 0, rows = 2 + below(below(2) == 0 ? 5 : 150); row < rows; ++row) {
      if (index) add(std::to_string(row));
      for (std::size_t column = 0; column < columns; ++column) add_number(decimal_comma);
      y.push_back(static_cast<float>(row < 2 ? row : below(2)));
      add(y.back() == 0 ? "no" : "yes", true);
      if (below(10) == 0) text += pick({"", " ", separator_ + separator_}) + line_end_;
    }
  }

  /// Replaces, inserts or removes a few bytes.
  void damage() {
    for (std::size_t edits = 1 + below(4); edits > 0; --edits) {
      const std::size_t at = below(text.size());
      text.replace(at, below(2), pick({"", "\"", ",", ";", "\n", " ", ".", "e99", "x", "\xC3"}));
    }
  }

  std::string text;
  Floats x;
  Floats y;

 private:
  std::size_t below(std::size_t count) { return random_.below(position_++, count); }
  std::string pick(std::initializer_list<std::string> choices) {
    return choices.begin()[below(choices.size())];
  }

  void add(const std::string& cell, bool last = false) {
    text += (quoted_ ? '"' + cell + '"' : cell) + (last ? line_end_ : separator_);
  }

  void add_number(bool decimal_comma) {
    const std::size_t whole = below(2000);
    const std::size_t quarters = below(4);
    const bool negative = below(2) == 0;
    x.push_back((negative ? -0.25F : 0.25F) * static_cast<float>(4 * whole + quarters));
    std::string number = tautnn::detail::text(negative ? "-" : "", whole);
    if (quarters > 0) number += tautnn::detail::text(decimal_comma ? "," : ".", 25 * quarters);
    add(number);
  }

  tautnn::Random random_;
  std::uint64_t position_ = 0;
  std::string separator_;
  std::string line_end_;
  bool quoted_ = false;
};

}  // namespace testing
