// A confusion matrix as shaded cells.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "tautnn/report/confusion.hpp"
#include "tautnn/report/plots/canvas.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

/// From nearly white at 0 to dark blue at 1.
inline std::string shade(double share) {
  const auto mix = [&](double light, double dark) {
    return static_cast<int>(light + (dark - light) * share);
  };
  return text("fill='rgb(", mix(232, 0), ',', mix(242, 70), ',', mix(250, 130), ")'");
}

inline void draw_shade_scale(Canvas& canvas, const Box& area) {
  constexpr int steps = 20;
  const Box scale{area.right() + 20, area.top, 14, std::min(area.height, 300.0)};
  const double step = scale.height / steps;
  for (int i = 0; i < steps; ++i) {
    canvas.rectangle({scale.left, scale.top + i * step, scale.width, step},
                     shade(1 - (i + 0.5) / steps) + " shape-rendering='crispEdges'");
  }
  for (const int percent : {0, 50, 100}) {
    canvas.label({scale.right() + 5, scale.bottom() - scale.height * percent / 100},
                 text(percent, '%'), {.anchor = "start"});
  }
  canvas.label({scale.right() + 54, scale.top + scale.height / 2}, "share of the true class",
               {.upright = true});
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing

namespace tautnn::inline TAUTNN_TARGET {

/// Cells are shaded by their share of the true class, so that a rare class shows as clearly as a
/// common one. They hold their counts if there are at most 30 classes.
inline Plot plot_confusion(const ConfusionMatrix& matrix, const PlotOptions& options = {}) {
  using namespace detail::drawing;
  const char* where = "plot_confusion";
  const std::size_t classes = matrix.classes();
  check_class_count(where, classes);
  std::vector<std::string> names = detail::names_or_numbers(
      where, options.class_names.empty() ? matrix.names() : options.class_names, classes,
      "classes");
  for (std::string& name : names) name = shortened(name, 170);
  std::vector<std::size_t> totals(classes);
  for (std::size_t i = 0; i < classes * classes; ++i) {
    totals[i / classes] += matrix(i / classes, i % classes);
  }
  const bool with_counts = classes <= 30;
  const double count_width =
      text_width(std::to_string(*std::max_element(totals.begin(), totals.end())));
  const double cell =
      std::max(360 / static_cast<double>(classes), with_counts ? count_width + 12 : 14);
  const double side = cell * static_cast<double>(classes);
  const Box area{0, 0, side, side};
  const bool upright = widest(names) > cell - 4;

  Canvas canvas;
  for (std::size_t r = 0; r < classes; ++r) {
    const double middle = cell * (static_cast<double>(r) + 0.5);
    for (std::size_t c = 0; c < classes; ++c) {
      const Box box{cell * static_cast<double>(c), middle - cell / 2, cell, cell};
      const double share = detail::rate(matrix(r, c), totals[r]);
      if (share > 0) canvas.rectangle(box, shade(share) + " stroke='#fff'");
      if (!with_counts) continue;
      canvas.label({box.left + cell / 2, middle}, std::to_string(matrix(r, c)),
                   {.size = cell > count_width + 40 ? 15 : font_size,
                    .colour = share > 0.6 ? "#fff"
                              : share > 0 ? ink
                                          : "#888"});
    }
    canvas.label({-7, middle}, names[r], {.anchor = "end"});
    canvas.label({middle, side + (upright ? 7 : 14)}, names[r],
                 {.anchor = upright ? "end" : "middle", .upright = upright});
  }
  canvas.rectangle(area, "fill='none' stroke='#555'");
  canvas.label({side / 2, canvas.bounds().bottom() + 16}, "predicted class");
  canvas.label({-widest(names) - 24, side / 2}, "true class", {.upright = true});
  draw_shade_scale(canvas, area);
  return canvas.finish(area, options, "Confusion matrix");
}

}  // namespace tautnn::inline TAUTNN_TARGET
