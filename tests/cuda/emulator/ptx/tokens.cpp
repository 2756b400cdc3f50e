#include "cuda/emulator/ptx/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "cuda/emulator/fault.hpp"

namespace emulator {
namespace {

bool is_in_word(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
}

}  // namespace

void Tokens::skip_blanks() {
  const auto skip = [&](std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); };
  for (;;) {
    skip(rest_.find_first_not_of(" \t\r\n"));
    if (!rest_.starts_with("//")) return;
    skip(rest_.find('\n'));
  }
}

std::string_view Tokens::peek() const {
  if (rest_.starts_with('"')) return rest_.substr(0, rest_.find('"', 1) + 1);
  const auto length = std::find_if_not(rest_.begin(), rest_.end(), is_in_word) - rest_.begin();
  return rest_.substr(0, std::max<std::size_t>(static_cast<std::size_t>(length), 1));
}

std::string_view Tokens::take() {
  const std::string_view token = peek();
  if (token.empty()) fail("the PTX ends early");
  rest_.remove_prefix(token.size());
  skip_blanks();
  return token;
}

bool Tokens::accept(std::string_view token) {
  if (!rest_.starts_with(token) || peek() != token) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) fail("unknown syntax: `", peek(), "` in place of `", token, "`");
}

void Tokens::skip_past(std::string_view token) {
  while (!accept(token)) take();
}

bool Tokens::at_number() const {
  return !rest_.empty() && (rest_[0] == '-' || (rest_[0] >= '0' && rest_[0] <= '9'));
}

std::uint64_t Tokens::number() {
  const bool negative = accept("-");
  const std::string_view word = take();
  std::string_view digits = word;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const bool is_float = std::string_view{"fFdD"}.find(digits[1]) != std::string_view::npos;
    if (is_float ? negative : digits[1] != 'x') fail("unknown number `", word, "`");
    digits.remove_prefix(2);
    base = 16;
  }
  std::uint64_t value = 0;
  const char* const end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (parsed.ec != std::errc{} || parsed.ptr != end) fail("unknown number `", word, "`");
  return negative ? -value : value;
}

}  // namespace emulator
