// What every plot takes and gives.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/support/error.hpp"
#include "tautnn/support/file.hpp"

namespace tautnn {

/// A finished picture.
struct Plot {
  /// A whole SVG document.
  std::string svg{};
};

/// What a plot is told about the data.
struct PlotOptions {
  /// Empty for the plot's own title.
  std::string title{};
  /// A name for each column of the features, or of a regression's targets.
  std::vector<std::string> feature_names{};
  std::vector<std::string> class_names{};
  /// The columns to draw. Empty for all of them.
  std::vector<std::size_t> columns{};
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// Saves a plot. A failure leaves the previous file whole.
inline void save_svg(const Plot& plot, const std::filesystem::path& path) {
  detail::write_file(path, plot.svg);
}

}  // namespace tautnn::inline TAUTNN_TARGET

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

/// More classes than this cannot be told apart in one picture.
inline constexpr std::size_t max_classes = 100;

inline void check_class_count(std::string_view where, std::size_t classes) {
  if (classes <= max_classes) return;
  fail(where, ": a plot shows at most ", max_classes, " classes, found ", classes);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing
