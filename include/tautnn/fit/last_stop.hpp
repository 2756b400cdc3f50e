// What one call of `fit` tells the next, where a program trains in stages.
//
// A checkpoint cannot know whether the callback that stopped its run would do so again, so each
// restart takes that run a little further. The next stage then finds other weights than it started
// from, and needs to know that they come from the same stop.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tautnn/io/metadata.hpp"
#include "tautnn/weights/exported.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

class LastStop {
 public:
  /// A run that a callback first stopped at `first_stop` has now left its trainer at `position`.
  static void record(std::string_view first_stop, std::string_view position) {
    latest() = {digest_of(first_stop), digest_of(position)};
  }

  /// The digest of that `first_stop`, if the trainer is still at the `position` where the run left
  /// it. Otherwise nothing.
  static io::Names before(std::string_view position) {
    if (latest().position != digest_of(position)) return {};
    return {Digits(latest().first_stop, 16).string()};
  }

 private:
  struct Digests {
    std::uint64_t first_stop, position;
  };

  /// It is a fact about weights, so it holds for whichever trainer has them.
  static Digests& latest() {
    thread_local Digests digests{};
    return digests;
  }

  static std::uint64_t digest_of(std::string_view words) {
    Digest digest;
    digest.add_text(words);
    return digest.value;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
