// ROC curves.
#pragma once

#include <charconv>
#include <cstddef>
#include <vector>

#include "tautnn/report/outcomes.hpp"
#include "tautnn/report/plots/axes.hpp"
#include "tautnn/report/plots/legend.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// The curve of class 1 of two, or of each of several classes against the rest, with its area in
/// the legend. A class that the target lacks has no curve, and the legend says so.
inline Plot plot_roc(const Prediction& prediction, const detail::Samples& target,
                     const PlotOptions& options = {}) {
  using namespace detail::drawing;
  const char* where = "plot_roc";
  const detail::ClassOutcomes outcomes(where, prediction, target, options.class_names.size());
  check_class_count(where, outcomes.classes);
  const auto names =
      detail::names_or_numbers(where, options.class_names, outcomes.classes, "classes", "class ");
  const Axis across{"false positive rate", -0.02, 1.02};
  const Axis up{"true positive rate", -0.02, 1.02};
  const Panel panel{{0, 0, 400, 400}, across, up};
  Canvas canvas;
  panel.draw_axes(canvas);
  canvas.line(panel.place(0, 0), panel.place(1, 1), guide_stroke);
  std::vector<LegendEntry> legend;
  const std::size_t first = outcomes.classes == 2 ? 1 : 0;
  outcomes.for_each_ranking(&prediction, first, [&](std::size_t c, const detail::Ranking& ranking) {
    CommonScores scores;
    detail::add_ranking(scores, ranking);
    const Style style{c - first};
    legend.push_back({names[c], Key::Line, style, " (AUC undefined)"});
    if (!scores.roc_auc) return;
    legend.back().remark =
        " (AUC " + detail::Digits(*scores.roc_auc, std::chars_format::fixed, 3).string() + ")";
    std::vector<Point> points{panel.place(0, 0)};
    for (const detail::RankStep& step : ranking) {
      points.push_back(panel.place(detail::rate(step.negatives, ranking.back().negatives),
                                   detail::rate(step.positives, ranking.back().positives)));
    }
    draw_curve(canvas, points, style);
  });
  legend.push_back({"chance", Key::Guide});
  draw_legend(canvas, legend, panel.box);
  return canvas.finish(panel.box, options, first == 1 ? "ROC curve" : "ROC, one against the rest");
}

}  // namespace tautnn::inline TAUTNN_TARGET
