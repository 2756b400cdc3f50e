// Which key of a model each key of a file stands for.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/io/json.hpp"
#include "tautnn/weights/freeze.hpp"

namespace tautnn {

/// Options of `load`. A name in them is a whole key, or the layer or group that it starts with:
/// "body" covers "body.0.weight".
struct LoadOptions {
  /// With `false`, tensors that only the model or only the file has are reported in the result.
  /// A wrong shape or value is still an error.
  bool strict = true;
  /// The file's name, then the model's: `{{"fc1", "hidden"}}`. The first that fits is used. An
  /// empty name stands for the top level, so `{"net", ""}` removes a prefix.
  std::vector<std::pair<std::string, std::string>> rename{};
  /// Names of the model that keep their values, whatever the file has under them.
  std::vector<std::string> skip{};
  /// With `false`, a file of `save` loads into a network with other activations, constants or
  /// wiring. Each option above says that the networks differ, and has that effect too.
  bool check_network = true;
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// Removes the first part of `key` that is `wrapper`, such as "module.". Says whether it had one.
inline bool unwrap(std::string& key, std::string_view wrapper) {
  const std::size_t at = ("." + key).find(std::string{"."}.append(wrapper));
  if (at != std::string::npos) key.erase(at, wrapper.size());
  return at != std::string::npos;
}

class KeyTranslator {
 public:
  using Keys = std::set<std::string, std::less<>>;

  KeyTranslator(Keys model_keys, const LoadOptions& options)
      : known_(std::move(model_keys)), options_(options) {}

  /// torch.compile and DataParallel add parts to a key. They are removed only until the key fits,
  /// because a model may have a member of its own that is called "module".
  std::string translate(std::string key) {
    for (;;) {
      std::string candidate = renamed(key);
      if (known_.contains(candidate) || !(unwrap(key, "_orig_mod.") || unwrap(key, "module."))) {
        return candidate;
      }
    }
  }

  bool skips(std::string_view key) {
    bool skipped = false;
    for (const std::string& name : options_.skip) {
      if (!is_within(key, name)) continue;
      used_.insert(&name);
      skipped = true;
    }
    return skipped;
  }

  /// A name that has fitted no key is probably misspelt.
  void report_unused(std::vector<std::string>& problems) const {
    const auto check = [&](const std::string& name, std::string_view option) {
      if (used_.contains(&name)) return;
      problems.push_back(text(in_quotes(name), ": is in ", option, ", but fits no key"));
    };
    for (const auto& rule : options_.rename) check(rule.first, ".rename");
    for (const std::string& name : options_.skip) check(name, ".skip");
  }

 private:
  std::string renamed(const std::string& key) {
    for (const auto& [from, to] : options_.rename) {
      if (!from.empty() && !is_within(key, from)) continue;
      used_.insert(&from);
      if (key == from) return to;
      const std::string rest = key.substr(from.empty() ? 0 : from.size() + 1);
      return to.empty() ? rest : text(to, ".", rest);
    }
    return key;
  }

  Keys known_;
  const LoadOptions& options_;
  std::set<const std::string*> used_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
