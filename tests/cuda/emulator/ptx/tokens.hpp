// Splits PTX into words and punctuation.
#pragma once

#include <cstdint>
#include <string_view>

namespace emulator {

/// A word includes its dots, as in `ld.global.f32` and `%tid.x`. Past the end, tokens are empty.
class Tokens {
 public:
  explicit Tokens(std::string_view source) : rest_(source) { skip_blanks(); }

  /// The text from the next token on.
  std::string_view rest() const { return rest_; }
  std::string_view peek() const;
  /// Fails at the end.
  std::string_view take();
  /// Takes the next token if it is `token`.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void skip_past(std::string_view token);

  bool at_number() const;
  /// The bits of an integer, or of a float such as 0f3F800000.
  std::uint64_t number();

 private:
  void skip_blanks();

  std::string_view rest_;
};

}  // namespace emulator
