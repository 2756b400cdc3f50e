// What a tensor's name in a file says about it.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace tautnn::importer {

/// Files do not say which constants were trained. Those that are not clearly so stay fixed, since
/// training a mean or a mask would do harm.
inline bool looks_trained(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('.') + 1);
  const auto words = {"weight", "bias", "gamma", "beta", "embed", "pos", "token", "log_std"};
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return last.find(word) != std::string_view::npos; });
}

/// "encoder.0" for "encoder.0.weight" or "encoder.0.bias_ih_l0", and empty if the name is not that
/// of a module's tensor.
inline std::string module_of(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  if (name.find_first_of(": ") != std::string_view::npos) return {};
  for (const char* ending : {".weight", ".bias", "_weight", "_bias"}) {
    const std::size_t at = name.rfind(ending);
    if (at != std::string_view::npos && name.find('.', at + 1) == std::string_view::npos)
      return std::string{name.substr(0, at)};
  }
  return {};
}

}  // namespace tautnn::importer
