// The regions in which a classifier of two features predicts each class.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tautnn/report/plots/points.hpp"
#include "tautnn/report/prediction.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

/// The points at which the classifier is asked, and the picture made from its answers.
class BoundaryGrid {
 public:
  static constexpr std::size_t cell = 2;
  static constexpr auto across = static_cast<std::size_t>(scatter_box.width) / cell;
  static constexpr auto down = static_cast<std::size_t>(scatter_box.height) / cell;

  BoundaryGrid(const Samples& x, const PlotOptions& options) {
    x.check(where, "features");
    if (x.columns() != 2) fail(where, ": expected features of shape [n, 2], found ", x.shape());
    if (!options.columns.empty()) fail(where, ": both features are drawn, so leave out .columns");
    columns_ = chosen_features(where, x, options, 2, 2);
  }

  /// The centre of each cell, row by row from the top.
  template <class T>
  Tensor<T> centres() const {
    const auto middle = [](std::size_t i, std::size_t count) {
      return (static_cast<double>(i) + 0.5) / static_cast<double>(count);
    };
    auto points = Tensor<T>::from_shape({across * down, std::size_t{2}});
    for (std::size_t i = 0; i < across * down; ++i) {
      points(i, 0) = static_cast<T>(columns_[0].axis.at(middle(i % across, across)));
      points(i, 1) = static_cast<T>(columns_[1].axis.at(1 - middle(i / across, down)));
    }
    return points;
  }

  Plot draw(const Prediction& prediction, const Samples& x, const Samples& y,
            const PlotOptions& options) const {
    if (prediction.values().rows() != across * down) {
      fail(where, ": expected a row of outputs for each of ", across * down,
           " inputs, found shape ", prediction.values().shape());
    }
    const std::vector<std::size_t> classes = prediction.classes();
    const RowGroups groups =
        classes_of(where, x, y, options, *std::max_element(classes.begin(), classes.end()) + 1);
    // A rectangle for each run of one class along a row.
    std::vector<std::string> regions(groups.count());
    for (std::size_t first = 0, end = 0; first < classes.size(); first = end) {
      do {
        ++end;
      } while (end % across != 0 && classes[end] == classes[first]);
      const std::string width = std::to_string((end - first) * cell);
      regions[classes[first]] += text('M', first % across * cell, ' ', first / across * cell, 'h',
                                      width, 'v', cell, "h-", width, 'z');
    }
    Canvas canvas;
    for (std::size_t c = 0; c < regions.size(); ++c) {
      if (!regions[c].empty()) canvas.path(regions[c], Style{c}.fill() + " fill-opacity='.22'");
    }
    return finish_scatter(canvas, scatter_box, columns_[0], columns_[1], groups, groups.legend(),
                          options, "Decision boundary");
  }

 private:
  static constexpr std::string_view where = "plot_decision_boundary";
  std::vector<Column> columns_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing

namespace tautnn::inline TAUTNN_TARGET {

/// Shades the plane by predicted class, under the rows `x` [n, 2] with their class indices `y`.
/// `classify` maps an [m, 2] Tensor to outputs, and `Outputs` says what those are:
/// `plot_decision_boundary<Logits>(model, x, y)`. The Tensor holds doubles if `x` does, else
/// floats.
template <std::derived_from<Prediction> Outputs, class Classify, Expression X>
Plot plot_decision_boundary(Classify&& classify, const X& x, const detail::Samples& y,
                            const PlotOptions& options = {}) {
  using T = std::conditional_t<std::is_same_v<typename X::value_type, double>, double, float>;
  const detail::Samples features = x;
  const detail::drawing::BoundaryGrid grid(features, options);
  const Tensor<T> centres = grid.centres<T>();
  return grid.draw(Outputs{classify(centres)}, features, y, options);
}

/// The same, for a data set.
template <std::derived_from<Prediction> Outputs, class Classify, detail::drawing::NamedData Data>
Plot plot_decision_boundary(Classify&& classify, const Data& data,
                            const PlotOptions& options = {}) {
  return plot_decision_boundary<Outputs>(classify, data.x, data.y,
                                         detail::drawing::with_names(data, options));
}

}  // namespace tautnn::inline TAUTNN_TARGET
