// Rows of data as points: which columns, which class, and which rows when there are too many.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/math/random.hpp"
#include "tautnn/report/plots/axes.hpp"
#include "tautnn/report/plots/legend.hpp"
#include "tautnn/report/samples.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

/// A data set, such as Dataset.
template <class Data>
concept NamedData = requires(const Data& data, PlotOptions options) {
  Samples(data.x);
  Samples(data.y);
  options.feature_names = data.feature_names;
  options.class_names = data.class_names;
};

/// `options`, with the data set's names where it has none of its own.
template <NamedData Data>
PlotOptions with_names(const Data& data, PlotOptions options) {
  if (options.feature_names.empty()) options.feature_names = data.feature_names;
  if (options.class_names.empty()) options.class_names = data.class_names;
  return options;
}

struct Column {
  std::vector<double> values;
  Axis axis;
};

/// The indices that `options` chooses among the columns of `x`; there must be `least` to `most`.
inline std::vector<std::size_t> chosen_indices(std::string_view where, const Samples& x,
                                               const PlotOptions& options, std::size_t least,
                                               std::size_t most) {
  std::vector<std::size_t> indices = options.columns;
  if (indices.empty()) {
    indices.resize(x.columns());
    std::iota(indices.begin(), indices.end(), std::size_t{0});
  }
  if (indices.size() < least || indices.size() > most) {
    fail(where, ": expected ", least == most ? "" : "at most ", most, " columns, found ",
         indices.size(), x.columns() > most ? "; choose some with {.columns = {0, 1}}" : "");
  }
  for (const std::size_t c : indices) {
    if (c >= x.columns()) fail(where, ": there is no column ", c, " in shape ", x.shape());
  }
  return indices;
}

inline std::vector<Column> chosen_features(std::string_view where, const Samples& x,
                                           const PlotOptions& options, std::size_t least,
                                           std::size_t most) {
  x.check(where, "features");
  const auto names = names_or_numbers(where, options.feature_names, x.columns(), "features", "x");
  std::vector<Column> columns;
  for (const std::size_t c : chosen_indices(where, x, options, least, most)) {
    const std::vector<double> values = x.column(c);
    columns.push_back({values, axis_around(names[c], values)});
  }
  return columns;
}

/// The class of each row. Without names, all rows are in class 0 and there is no legend.
struct RowGroups {
  std::vector<std::size_t> of_row;
  std::vector<std::string> names;

  std::size_t count() const { return std::max<std::size_t>(names.size(), 1); }

  std::vector<LegendEntry> legend() const {
    std::vector<LegendEntry> entries;
    entries.reserve(names.size());
    for (const std::string& name : names) entries.push_back({name, Key::Marker, {entries.size()}});
    return entries;
  }
};

/// Groups the rows of `x` by the class indices `y`, into at least `least` classes.
inline RowGroups classes_of(std::string_view where, const Samples& x, const Samples& y,
                            const PlotOptions& options, std::size_t least) {
  y.check(where, "classes");
  if (y.rows() != x.rows() || y.columns() != 1) {
    fail(where, ": expected a class index for each row of features ", x.shape(), ", found shape ",
         y.shape());
  }
  const std::size_t named = options.class_names.size();
  check_class_count(where, std::max(named, least));
  RowGroups groups{y.class_indices(where, "classes", named > 0 ? named : max_classes), {}};
  const std::size_t largest = *std::max_element(groups.of_row.begin(), groups.of_row.end());
  groups.names = names_or_numbers(where, options.class_names, std::max({largest + 1, named, least}),
                                  "classes", "class ");
  return groups;
}

/// At most `budget` of the rows. Half are a random sample, which shows the density. The others are
/// one for each class in each cell of a grid, which shows the outliers and the rare classes.
inline std::vector<bool> rows_to_draw(const Column& x, const Column& y, const RowGroups& groups,
                                      std::size_t budget) {
  const std::size_t rows = x.values.size();
  std::vector<bool> drawn(rows, true);
  if (rows <= budget) return drawn;
  for (std::size_t side = 128, count = budget; count > budget / 2 && side > 0; side /= 2) {
    const auto cell = [&](const Column& column, std::size_t r) {
      return static_cast<std::size_t>(column.axis.share(column.values[r]) *
                                      static_cast<double>(side));
    };
    std::vector<bool> taken(groups.count() * side * side);
    count = 0;
    for (std::size_t r = 0; r < rows && count <= budget / 2; ++r) {
      const std::size_t slot = (groups.of_row[r] * side + cell(x, r)) * side + cell(y, r);
      drawn[r] = !taken[slot];
      count += !taken[slot];
      taken[slot] = true;
    }
  }
  const Random random{Seed{0}};
  for (std::size_t i = 0; i < budget / 2; ++i) {
    drawn[static_cast<std::size_t>(random.below(i, rows))] = true;
  }
  return drawn;
}

/// Draws the larger classes first, so that they do not bury the smaller.
inline void draw_points(Canvas& canvas, const Box& box, const Column& x, const Column& y,
                        const RowGroups& groups, std::size_t budget) {
  const Panel panel{box, x.axis, y.axis};
  const std::vector<bool> drawn = rows_to_draw(x, y, groups, budget);
  std::vector<std::vector<Point>> points(groups.count());
  for (std::size_t r = 0; r < drawn.size(); ++r) {
    if (drawn[r]) points[groups.of_row[r]].push_back(panel.place(x.values[r], y.values[r]));
  }
  const auto fewer = [](const auto& a, const auto& b) { return a.size() < b.size(); };
  for (;;) {
    const auto largest = std::max_element(points.begin(), points.end(), fewer);
    if (largest->empty()) return;
    canvas.markers(*largest, {static_cast<std::size_t>(largest - points.begin())});
    largest->clear();
  }
}

/// Says so under the picture if rows were left out.
inline void note_sampling(Canvas& canvas, const Box& area, std::size_t rows, std::size_t budget) {
  if (rows <= budget) return;
  canvas.label({area.left + area.width / 2, canvas.bounds().bottom() + 14},
               text("Points: a sample of the ", rows, " rows, with the outliers"),
               {.size = 11, .colour = "#666"});
}

inline constexpr Box scatter_box{0, 0, 480, 400};

/// Completes a picture of one panel: axes, points, legend and title.
inline Plot finish_scatter(Canvas& canvas, const Box& box, const Column& x, const Column& y,
                           const RowGroups& groups, const std::vector<LegendEntry>& legend,
                           const PlotOptions& options, std::string_view usual_title) {
  constexpr std::size_t budget = 6000;
  Panel{box, x.axis, y.axis}.draw_axes(canvas);
  draw_points(canvas, box, x, y, groups, budget);
  note_sampling(canvas, box, x.values.size(), budget);
  draw_legend(canvas, legend, box);
  return canvas.finish(box, options, usual_title);
}

inline RowGroups group_by_class(std::string_view where, const Samples& x, const Samples& y,
                                const PlotOptions& options) {
  return classes_of(where, x, y, options, 1);
}

/// The rows of a data set by class if its targets are classes, and otherwise as one group.
inline RowGroups group_if_classes(std::string_view where, const Samples& x, const Samples& y,
                                  const PlotOptions& options) {
  // Without names, a wider range of whole numbers is more likely a count or a score.
  constexpr std::size_t likely_classes = 20;
  const bool classes = !options.class_names.empty() ||
                       (!y.all().empty() && y.columns() == 1 && y.holds_classes(likely_classes));
  return classes ? group_by_class(where, x, y, options)
                 : RowGroups{std::vector<std::size_t>(x.rows()), {}};
}

/// `group_by_class` or `group_if_classes`.
using Grouping = decltype(&group_by_class);

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing
