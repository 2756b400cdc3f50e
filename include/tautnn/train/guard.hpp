// Keeps non-finite numbers away from the weights, and says where they probably came from.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/graph/plan.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/support/misuse.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The position of the first value that is NaN or infinite, or `none`.
template <class Backend, class Pointer>
std::size_t find_non_finite(Pointer values, std::size_t size) {
  return Backend::read(values, size, [&](const auto* host) {
    for (std::size_t i = 0; i < size; ++i) {
      if (!math::is_finite(host[i])) return i;
    }
    return none;
  });
}

/// The first of `rows` rows, which have `size` values in all, that is not finite; or `none`.
template <class Backend, class Pointer>
std::size_t find_non_finite_row(Pointer values, std::size_t size, std::size_t rows) {
  const std::size_t position = find_non_finite<Backend>(values, size);
  return position == none ? none : position / (size / rows);
}

/// Counts a trainer's updates, and blocks them from a failure on. The host finds a failure at once.
/// A device notes its `code` in a flag, and the host trips the guard when it next reads that.
struct Guard {
  enum class Subject : std::uint8_t { loss, gradient };

  /// The updates so far, less those that a device is known to have skipped.
  std::uint64_t steps = 0;
  /// The code of the failure that blocks updates, or 0.
  std::uint64_t failure = 0;

  /// Says, in one word, that `subject` is not finite in the step after `taken` others.
  static TAUTNN_FN std::uint64_t code(std::uint64_t taken, Subject subject) {
    return 2 * (taken + 1) + (subject == Subject::gradient ? 1 : 0);
  }

  void trip(std::uint64_t found) {
    failure = found;
    steps = failed_step() - 1;
  }

  std::uint64_t failed_step() const { return failure / 2; }

  /// What failed and why. A bad row is `none` if none is known.
  Misuse explain(std::size_t bad_input_row = none, std::size_t bad_target_row = none) const {
    const char* format =
        "%s is not finite at step %.0f, and the weights were left as they were. Likely cause: "
        "the learning rate is too high, or the inputs or targets need scaling or are not finite";
    if (bad_input_row != none) {
      format =
          "%s is not finite at step %.0f, and the weights were left as they were. Likely cause: "
          "row %.0f of the batch has a NaN or infinite input";
    } else if (bad_target_row != none) {
      format =
          "%s is not finite at step %.0f, and the weights were left as they were. Likely cause: "
          "row %.0f of the batch has a NaN or infinite target";
    }
    return misuse(format, failure % 2 == 0 ? "the loss" : "a gradient or running statistic",
                  failed_step(), bad_input_row != none ? bad_input_row : bad_target_row);
  }

  /// Whether `step()` may update the weights. Reports if not.
  TAUTNN_INLINE bool check_open(MisuseHandler report) const {
    if (failure == 0) return true;
    report(misuse("%s is blocked, because step %.0f was not finite; recover() discards that step",
                  "step()", failed_step()));
    return false;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
