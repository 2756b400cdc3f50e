// Scatter plots: two features by class, and a regression's predictions against the truth.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tautnn/report/plots/points.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

inline Plot scatter_features(const Samples& x, const Samples& y, const PlotOptions& options,
                             Grouping group) {
  constexpr std::string_view where = "plot_scatter";
  const std::vector<Column> columns = chosen_features(where, x, options, 2, 2);
  const RowGroups groups = group(where, x, y, options);
  Canvas canvas;
  return finish_scatter(canvas, scatter_box, columns[0], columns[1], groups, groups.legend(),
                        options, "Scatter plot");
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing

namespace tautnn::inline TAUTNN_TARGET {

/// Two columns of `x`, marked by the class indices `y`. If `x` has more, `options.columns` chooses.
inline Plot plot_scatter(const detail::Samples& x, const detail::Samples& y,
                         const PlotOptions& options = {}) {
  return detail::drawing::scatter_features(x, y, options, detail::drawing::group_by_class);
}

/// Two features of a data set, marked by class if its targets are classes.
template <detail::drawing::NamedData Data>
Plot plot_scatter(const Data& data, const PlotOptions& options = {}) {
  using namespace detail::drawing;
  return scatter_features(data.x, data.y, with_names(data, options), group_if_classes);
}

/// A regression's predictions against the true values, with the line on which they are equal.
/// Several outputs share the axes; `options.feature_names` names them and `options.columns`
/// chooses.
inline Plot plot_predictions(const detail::Samples& prediction, const detail::Samples& target,
                             const PlotOptions& options = {}) {
  using namespace detail::drawing;
  constexpr std::string_view where = "plot_predictions";
  detail::check_same_shape(where, prediction, target);
  const auto names = detail::names_or_numbers(where, options.feature_names, target.columns(),
                                              "outputs", "output ");
  Column across;
  Column up;
  RowGroups groups;
  for (const std::size_t c : chosen_indices(where, target, options, 1, max_classes)) {
    for (std::size_t r = 0; r < target.rows(); ++r) {
      across.values.push_back(target(r, c));
      up.values.push_back(prediction(r, c));
      groups.of_row.push_back(groups.names.size());
    }
    groups.names.push_back(names[c]);
  }
  std::vector<double> both = across.values;
  both.insert(both.end(), up.values.begin(), up.values.end());
  across.axis = axis_around("true", both);
  up.axis = axis_around("predicted", both);

  constexpr Box box{0, 0, 420, 420};
  Canvas canvas;
  canvas.line({0, box.height}, {box.width, 0}, guide_stroke);
  std::vector<LegendEntry> legend = groups.legend();
  if (target.columns() == 1 && options.feature_names.empty()) legend.clear();
  legend.push_back({"predicted = true", Key::Guide});
  return finish_scatter(canvas, box, across, up, groups, legend, options, "Predicted against true");
}

}  // namespace tautnn::inline TAUTNN_TARGET
