// A global locale that writes 1.2.3,5 for 123.5, as long as the object lives.
#pragma once

#include <locale>
#include <string>

namespace testing {

class CommaLocale {
 public:
  CommaLocale() : before_(std::locale::global({std::locale::classic(), new Punctuation})) {}
  CommaLocale(const CommaLocale&) = delete;
  CommaLocale& operator=(const CommaLocale&) = delete;
  ~CommaLocale() { std::locale::global(before_); }

 private:
  struct Punctuation : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };

  std::locale before_;
};

}  // namespace testing
