#include "importer/writer/names.hpp"

#include "importer/refusal.hpp"
#include "importer/writer/library.hpp"

namespace tautnn::importer {

std::string snake_case(std::string_view name) {
  constexpr std::size_t longest = 48;
  const auto within = [](char c, char first, char last) { return c >= first && c <= last; };
  std::string result;
  char previous = '_';
  for (const char c : name) {
    const bool is_capital = within(c, 'A', 'Z');
    const bool is_kept = is_capital || within(c, 'a', 'z') || within(c, '0', '9');
    const bool starts_word =
        is_kept && (previous == '_' || (is_capital && within(previous, 'a', 'z')));
    if (starts_word && !result.empty()) result += '_';
    if (is_kept) result += is_capital ? static_cast<char>(c - 'A' + 'a') : c;
    previous = is_kept ? c : '_';
  }
  // The end of a path says the most.
  if (result.size() > longest) {
    result.erase(0, result.size() - longest);
    result.erase(0, result.find('_') + 1);
  }
  return result;
}

std::string Names::claim(std::string_view wish, std::string_view kind) {
  std::string base = snake_case(wish);
  if (base.empty()) base = kind;
  if (!is_variable_name(base)) base = text(kind, "_", base);
  std::string name = base;
  for (std::size_t n = 2; !taken_.insert(name).second; ++n) name = text(base, "_", n);
  return name;
}

}  // namespace tautnn::importer
