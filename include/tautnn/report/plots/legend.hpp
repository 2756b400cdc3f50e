// Says what a plot's markers and lines stand for.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "tautnn/report/plots/canvas.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

/// What stands beside a name in a legend.
enum class Key : unsigned char { Marker, Line, Guide };

struct LegendEntry {
  std::string name;
  Key key = Key::Marker;
  Style style{};
  /// Follows the name, and is never shortened.
  std::string remark{};
};

/// Goes to the right of all that is drawn, so it hides nothing, in as many columns as it needs.
inline void draw_legend(Canvas& canvas, const std::vector<LegendEntry>& entries, const Box& area) {
  constexpr double spacing = 19;
  const auto per_column = static_cast<std::size_t>(std::max(area.height / spacing, 8.0));
  const auto is_marker = [](const LegendEntry& entry) { return entry.key == Key::Marker; };
  const double key_width = std::all_of(entries.begin(), entries.end(), is_marker) ? 8 : 24;
  double left = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const LegendEntry& entry = entries[i];
    if (i % per_column == 0) left = canvas.bounds().right() + 14;
    const double y = area.top + spacing * (static_cast<double>(i % per_column) + 0.5);
    if (is_marker(entry)) {
      canvas.markers({{left + key_width / 2, y}}, entry.style);
    } else {
      canvas.line({left, y}, {left + key_width, y},
                  entry.key == Key::Line ? entry.style.stroke() : std::string(guide_stroke));
    }
    canvas.label({left + key_width + 6, y}, shortened(entry.name, 190) + entry.remark,
                 {.anchor = "start"});
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing
