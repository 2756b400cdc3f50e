// When a column's numbers are too close together for their type, as timestamps are for a float.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tautnn/math/lanes.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The share of a column's range that rounding may cost.
inline constexpr double most_rounding_loss = 1e-3;

inline bool is_whole(double value) { return math::is_finite(value) && value == std::floor(value); }

TAUTNN_INLINE double lost_as_float(double value) { return value - static_cast<float>(value); }

/// Whether `error` is too much for a column whose numbers span `range` around `value`.
inline bool loses_too_much(double error, double range, double value) {
  // 0.3 and 0.30000000000000004 are one number, computed in two ways.
  const double noise = 8 * std::numeric_limits<double>::epsilon() * std::abs(value);
  if (range <= (noise < 1 ? noise : 0)) return false;
  return error >= double{std::numeric_limits<float>::min()} && error > most_rounding_loss * range;
}

inline std::string rounding_text(std::string_view number, double error, double range) {
  return text("it changes ", number, " by ", error, ", and they span only ", range,
              "; subtract an offset");
}

inline constexpr double largest_float = double{std::numeric_limits<float>::max()};

struct RoundedColumn {
  double least = largest_float, greatest = -largest_float, worst_error = 0;
};

/// Throws if one of the `width` columns of `samples` loses too much as `T`.
template <class T, class Samples>
void expect_room_in([[maybe_unused]] const Samples& samples, [[maybe_unused]] std::size_t width,
                    [[maybe_unused]] std::string_view call,
                    [[maybe_unused]] std::string_view what) {
  if constexpr (std::is_same_v<T, float> && !std::is_same_v<typename Samples::value_type, float>) {
    std::vector<RoundedColumn> columns(width);
    for (std::size_t first = 0; first < samples.size(); first += width) {
      for (std::size_t i = 0; i < width; ++i) {
        const auto value = static_cast<double>(samples.data()[first + i]);
        if (math::is_nan(value)) continue;
        if (!math::is_finite(value) || std::abs(value) > largest_float) return;  // A worse fault.
        auto& [least, greatest, worst_error] = columns[i];
        least = std::min(least, value);
        greatest = std::max(greatest, value);
        worst_error = std::max(worst_error, std::abs(lost_as_float(value)));
      }
    }
    for (std::size_t i = 0; i < width; ++i) {
      const auto [least, greatest, worst_error] = columns[i];
      if (!loses_too_much(worst_error, greatest - least, least)) continue;
      fail(call, ": the model's float cannot tell the numbers in column ", i, " of the ", what,
           " apart: ", rounding_text("one", worst_error, greatest - least),
           " from the column, or use a model in double");
    }
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
