// Plots of a History's series against the epoch.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tautnn/report/history.hpp"
#include "tautnn/report/plots/axes.hpp"
#include "tautnn/report/plots/legend.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

/// Those of `name` and "val_" + `name` that exist. With neither, `name`, whose look-up will
/// explain.
inline std::vector<std::string> with_validation(const History& history, const std::string& name) {
  if (!history.contains("val_" + name)) return {name};
  if (!history.contains(name)) return {"val_" + name};
  return {name, "val_" + name};
}

inline Plot plot_series(const History& history, const std::vector<std::string>& names,
                        const std::string& quantity, const PlotOptions& options,
                        const std::string& usual_title) {
  std::vector<double> all;
  for (const std::string& name : names) {
    all.insert(all.end(), history[name].begin(), history[name].end());
  }
  const auto epochs = static_cast<double>(history.epochs());
  const double margin = epochs > 1 ? (epochs - 1) / 50 : 0.5;
  const Axis across{"epoch", 1 - margin, epochs + margin, true};
  const Axis up = axis_around(quantity, all);
  const Panel panel{{0, 0, 540, 340}, across, up};
  Canvas canvas;
  panel.draw_axes(canvas);
  std::vector<LegendEntry> legend;
  for (std::size_t s = 0; s < names.size(); ++s) {
    const std::vector<double>& series = history[names[s]];
    std::vector<Point> points;
    for (std::size_t e = 0; e < series.size(); ++e) {
      if (!math::is_finite(series[e])) continue;
      points.push_back(panel.place(static_cast<double>(e + 1), series[e]));
    }
    draw_curve(canvas, points, {s});
    const std::size_t missing = series.size() - points.size();
    legend.push_back({names[s],
                      points.size() == 1 ? Key::Marker : Key::Line,
                      {s},
                      missing > 0 ? text(" (", missing, " not finite)") : ""});
  }
  if (history.best_epoch && *history.best_epoch < history.epochs()) {
    const auto best = static_cast<double>(*history.best_epoch + 1);
    canvas.line(panel.place(best, panel.y.low), panel.place(best, panel.y.high), guide_stroke);
    legend.push_back({text("best epoch: ", *history.best_epoch + 1), Key::Guide});
  }
  draw_legend(canvas, legend, panel.box);
  return canvas.finish(panel.box, options, usual_title);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing

namespace tautnn::inline TAUTNN_TARGET {

/// The series called `names` on one pair of axes. The best epoch, if there is one, is marked.
inline Plot plot_history(const History& history, const std::vector<std::string>& names,
                         const PlotOptions& options = {}) {
  if (names.empty()) detail::fail("plot_history: expected the name of at least one series");
  return detail::drawing::plot_series(history, names, names.size() == 1 ? names[0] : "value",
                                      options, "Training history");
}

/// The series "loss" and, if there is one, "val_loss".
inline Plot plot_loss(const History& history, const PlotOptions& options = {}) {
  using namespace detail::drawing;
  return plot_series(history, with_validation(history, "loss"), "loss", options, "Loss");
}

/// The series "accuracy" and, if there is one, "val_accuracy".
inline Plot plot_accuracy(const History& history, const PlotOptions& options = {}) {
  using namespace detail::drawing;
  return plot_series(history, with_validation(history, "accuracy"), "accuracy", options,
                     "Accuracy");
}

}  // namespace tautnn::inline TAUTNN_TARGET
