// Ranges, ticks, and the panel that maps data to pixels.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/math/lanes.hpp"
#include "tautnn/report/plots/canvas.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

struct Axis {
  std::string name;
  double low = 0;
  double high = 1;
  bool whole_numbers = false;

  /// 0 at the low end and 1 at the high end.
  double share(double value) const { return (value - low) / (high - low); }
  double at(double share) const { return low + share * (high - low); }
};

/// An axis that holds the finite ones among `values`, with a margin.
inline Axis axis_around(std::string_view name, std::span<const double> values) {
  double low = 0;
  double high = 0;
  bool any = false;
  for (const double& value : values) {
    if (!math::is_finite(value)) continue;
    low = any ? std::min(low, value) : value;
    high = any ? std::max(high, value) : value;
    any = true;
  }
  const double size = std::max(std::abs(low), std::abs(high));
  if (size > 1e300) fail("cannot plot \"", name, "\": expected values within 1e300, found ", size);
  const double margin = size < 1e-280               ? 1
                        : high - low < size * 1e-12 ? size / 10
                                                    : (high - low) / 20;
  return {std::string(name), low - margin, high + margin};
}

struct Ticks {
  std::vector<double> values;
  std::vector<std::string> labels;
};

/// The multiples of `factor` * 10^`exponent`, with just the digits that tell them apart.
inline Ticks multiples(const Axis& axis, int factor, int exponent) {
  // Under -ffast-math, g++ turns std::pow into an exponential that loses the last digits.
  double power = 1;
  for (int i = 0; i < std::abs(exponent); ++i) power *= 10;
  const double step = exponent < 0 ? factor / power : factor * power;
  const double size = std::max(std::abs(axis.low), std::abs(axis.high));
  const int digits = std::max(static_cast<int>(std::floor(std::log10(size))) - exponent, 0);
  const bool plain = size >= 1e-3 && size < (digits > 3 ? 1e15 : 1e7);
  Ticks ticks;
  const auto last = static_cast<std::int64_t>(std::floor(axis.high / step));
  for (auto i = static_cast<std::int64_t>(std::ceil(axis.low / step)); i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    ticks.values.push_back(value);
    ticks.labels.push_back(
        plain    ? Digits(value, std::chars_format::fixed, std::max(-exponent, 0)).string()
        : i == 0 ? "0"
                 : Digits(value, std::chars_format::scientific, digits).string());
  }
  return ticks;
}

/// The finest steps of 1, 2 or 5 times a power of ten whose labels have room on `length` pixels.
/// If that would leave fewer than two ticks, the two outermost of the next finer steps.
inline Ticks choose_ticks(const Axis& axis, double length, bool horizontal) {
  const double span = axis.high - axis.low;
  int exponent = static_cast<int>(std::floor(std::log10(span / 20)));
  if (axis.whole_numbers) exponent = std::max(exponent, 0);
  Ticks finer;
  for (;; ++exponent) {
    for (const int factor : {1, 2, 5}) {
      Ticks ticks = multiples(axis, factor, exponent);
      if (ticks.values.size() < 2) {
        if (finer.values.empty()) return ticks;
        return {{finer.values.front(), finer.values.back()},
                {finer.labels.front(), finer.labels.back()}};
      }
      const double spacing = (ticks.values[1] - ticks.values[0]) / span * length;
      const double needed = horizontal ? widest(ticks.labels) + 12 : 0;
      if (spacing >= std::max({needed, length / 10, 26.0})) return ticks;
      finer = std::move(ticks);
    }
  }
}

/// A rectangle of the canvas with two axes.
struct Panel {
  Box box;
  Axis x;
  Axis y;
  /// How far the labels of the ticks may stick out sideways, towards a neighbour.
  double overhang = 100;

  Point place(double x_value, double y_value) const {
    return {box.left + x.share(x_value) * box.width, box.bottom() - y.share(y_value) * box.height};
  }

  /// The grid and the frame, with ticks and names on the chosen sides.
  void draw_axes(Canvas& canvas, bool label_x = true, bool label_y = true) const {
    constexpr std::string_view grid = "stroke='#000' stroke-opacity='.08'";
    constexpr std::string_view frame = "fill='none' stroke='#555'";
    const Ticks across = choose_ticks(x, box.width, true);
    for (std::size_t i = 0; i < across.values.size(); ++i) {
      const Point foot = place(across.values[i], y.low);
      canvas.line(foot, {foot.x, box.top}, grid);
      if (!label_x) continue;
      canvas.line(foot, {foot.x, foot.y + 4}, frame);
      const double inset = text_width(across.labels[i]) / 2 - overhang;
      canvas.label({std::min(std::max(foot.x, box.left + inset), box.right() - inset), foot.y + 14},
                   across.labels[i]);
    }
    const Ticks up = choose_ticks(y, box.height, false);
    for (std::size_t i = 0; i < up.values.size(); ++i) {
      const Point side = place(x.low, up.values[i]);
      canvas.line(side, {box.right(), side.y}, grid);
      if (!label_y) continue;
      canvas.line(side, {side.x - 4, side.y}, frame);
      canvas.label({side.x - 7, side.y}, up.labels[i], {.anchor = "end"});
    }
    canvas.rectangle(box, frame);
    if (label_x) {
      canvas.label({box.left + box.width / 2, box.bottom() + 34}, shortened(x.name, box.width));
    }
    if (label_y) {
      canvas.label({box.left - std::max(widest(up.labels), 28.0) - 22, box.top + box.height / 2},
                   shortened(y.name, box.height), {.upright = true});
    }
  }
};

/// Joins `points`, which go from left to right. Of those in one column of pixels it keeps the ends
/// and the extremes, which looks the same and bounds the size. A lone point gets a marker.
inline void draw_curve(Canvas& canvas, std::span<const Point> points, Style style) {
  if (points.empty()) return;
  if (points.size() == 1) return canvas.markers({points[0]}, style);
  std::string data;
  for (std::size_t first = 0, last = 0; first < points.size(); first = ++last) {
    std::size_t top = first;
    std::size_t bottom = first;
    while (last + 1 < points.size() &&
           std::floor(points[last + 1].x) == std::floor(points[first].x)) {
      ++last;
      if (points[last].y < points[top].y) top = last;
      if (points[last].y > points[bottom].y) bottom = last;
    }
    std::size_t next = first;
    for (const std::size_t i : {first, std::min(top, bottom), std::max(top, bottom), last}) {
      if (i >= next) data += (data.empty() ? 'M' : ' ') + pixels(points[i]);
      next = i + 1;
    }
  }
  canvas.path(data, style.stroke());
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing
