// The pair plot: each feature against each other, with histograms on the diagonal.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/report/plots/points.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

inline void draw_histograms(Canvas& canvas, const Box& box, const Column& column,
                            const RowGroups& groups) {
  const double wanted = std::clamp(std::sqrt(static_cast<double>(column.values.size())), 8.0, 24.0);
  // An odd number puts a constant column in the middle of a bin.
  const std::size_t bins = static_cast<std::size_t>(wanted) | 1U;
  std::vector counts(groups.count(), std::vector<double>(bins));
  double tallest = 0;
  for (std::size_t r = 0; r < column.values.size(); ++r) {
    const double bin = column.axis.share(column.values[r]) * static_cast<double>(bins);
    tallest = std::max(tallest, ++counts[groups.of_row[r]][static_cast<std::size_t>(bin)]);
  }
  for (std::size_t g = 0; g < counts.size(); ++g) {
    std::string outline;
    for (std::size_t b = 0; b <= bins; ++b) {
      const double count = b < bins ? counts[g][b] : 0;
      const double left = box.left + box.width * static_cast<double>(b) / static_cast<double>(bins);
      const bool open = b > 0 && counts[g][b - 1] > 0;
      if (!open && count == 0) continue;
      outline += open ? 'H' + pixels(left) : 'M' + pixels({left, box.bottom()});
      outline += 'V' + pixels(box.bottom() - 0.92 * box.height * count / tallest);
    }
    if (outline.empty()) continue;
    const Style style{g};
    canvas.path(outline, style.fill() + " fill-opacity='.3' stroke='" + style.colour() + "'");
  }
}

inline Plot pair_features(const Samples& x, const Samples& y, const PlotOptions& options,
                          Grouping group) {
  constexpr std::string_view where = "plot_pairs";
  constexpr double gap = 16;
  const std::vector<Column> columns = chosen_features(where, x, options, 1, 10);
  const RowGroups groups = group(where, x, y, options);
  const std::size_t count = columns.size();
  const std::size_t budget = 30'000 / std::max<std::size_t>(count * (count - 1), 10);
  const double pitch = std::clamp(720 / static_cast<double>(count), 146.0, 300.0);
  Canvas canvas;
  for (std::size_t r = 0; r < count; ++r) {
    for (std::size_t c = 0; c < count; ++c) {
      const Box box{pitch * static_cast<double>(c), pitch * static_cast<double>(r), pitch - gap,
                    pitch - gap};
      const Panel panel{box, columns[c].axis, columns[r].axis, gap / 2 - 3};
      panel.draw_axes(canvas, r + 1 == count, c == 0 && count > 1);
      if (r == c) {
        draw_histograms(canvas, box, columns[c], groups);
      } else {
        draw_points(canvas, box, columns[c], columns[r], groups, budget);
      }
    }
  }
  const double side = pitch * static_cast<double>(count) - gap;
  const Box area{0, 0, side, side};
  if (count > 1) note_sampling(canvas, area, x.rows(), budget);
  draw_legend(canvas, groups.legend(), area);
  return canvas.finish(area, options, "Pair plot");
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing

namespace tautnn::inline TAUTNN_TARGET {

/// Up to 10 columns of `x` against each other, marked by the class indices `y`. If `x` has more,
/// `options.columns` chooses.
inline Plot plot_pairs(const detail::Samples& x, const detail::Samples& y,
                       const PlotOptions& options = {}) {
  return detail::drawing::pair_features(x, y, options, detail::drawing::group_by_class);
}

/// The features of a data set, marked by class if its targets are classes.
template <detail::drawing::NamedData Data>
Plot plot_pairs(const Data& data, const PlotOptions& options = {}) {
  using namespace detail::drawing;
  return pair_features(data.x, data.y, with_names(data, options), group_if_classes);
}

}  // namespace tautnn::inline TAUTNN_TARGET
