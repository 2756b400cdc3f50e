// Draws shapes and text as SVG. Lengths are in pixels, and y points down.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/report/plots/plot.hpp"
#include "tautnn/report/spelling.hpp"
#include "tautnn/support/error.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::drawing {

inline constexpr double font_size = 12;
inline constexpr std::string_view ink = "#222";

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

struct TextStyle {
  /// "start", "middle" or "end".
  std::string_view anchor = "middle";
  double size = font_size;
  /// Whether the text runs upwards.
  bool upright = false;
  std::string_view colour = ink;
};

inline std::string pixels(double length) {
  std::string digits = Digits(length, std::chars_format::fixed, 1).string();
  if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
  return digits;
}

inline std::string pixels(Point point) { return pixels(point.x) + ' ' + pixels(point.y); }

/// The viewer chooses the font, so this allows for a wide one.
inline double character_width(char32_t code) {
  const auto among = [&](std::u32string_view set) { return set.find(code) != set.npos; };
  if (among(U"mwMW@%\uFFFD\u2026") || character_columns(code) == 2) return font_size * 1.03;
  if (among(U" ijlI.,:;'|()[]-frt")) return font_size * 0.4;
  if ((code >= 'A' && code <= 'Z') || among(U"+=<>#&~^") || code > 0xFF) return font_size * 0.76;
  return font_size * 0.64;
}

inline double text_width(std::string_view label) {
  double width = 0;
  for_each_character(label,
                     [&](char32_t code, std::string_view) { width += character_width(code); });
  return width;
}

/// `label` on one line, at most `limit` wide. The middle gives way, as labels tend to differ at one
/// end or the other.
inline std::string shortened(std::string_view label, double limit) {
  const double whole = text_width(label);
  if (whole <= limit) return one_line(label);
  const double keep = (limit - character_width(U'\u2026')) / 2;
  std::string head;
  std::string tail;
  double before = 0;
  for_each_character(label, [&](char32_t code, std::string_view bytes) {
    if (before + character_width(code) <= keep) head += bytes;
    if (whole - before <= keep) tail += bytes;
    before += character_width(code);
  });
  return one_line(head + "\xE2\x80\xA6" + tail);
}

inline double widest(const std::vector<std::string>& labels) {
  double width = 0;
  for (const std::string& label : labels) width = std::max(width, text_width(label));
  return width;
}

inline std::string xml_text(std::string_view label) {
  std::string escaped;
  for (const char c : one_line(label)) {
    escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string_view(&c, 1);
  }
  return escaped;
}

/// How series number `index` is drawn. The colours are Okabe and Ito's, which people with any
/// common kind of colour blindness can tell apart; their yellow is too pale for lines.
struct Style {
  std::size_t index = 0;

  std::string colour() const {
    constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                 "#cc79a7", "#56b4e9", "#333333"};
    return colours[index % colours.size()];
  }

  /// A path around the current point. Six shapes and seven colours give 42 pairs.
  std::string_view marker() const {
    constexpr std::array shapes{"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
                                "m0-3.8 3.6 6.4h-7.2z",
                                "m-2.6-2.6h5.2v5.2h-5.2z",
                                "m0-3.8 3.8 3.8-3.8 3.8-3.8-3.8z",
                                "m0 3.8 3.6-6.4h-7.2z",
                                "m-1-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z"};
    return shapes[index % shapes.size()];
  }

  std::string stroke() const {
    constexpr std::array dashes{"none", "7 3", "2 2", "9 3 2 3", "4 6", "14 3"};
    return "fill='none' stroke-width='1.8' stroke-linejoin='round' stroke='" + colour() +
           "' stroke-dasharray='" + dashes[index / 7 % dashes.size()] + "'";
  }

  std::string fill() const { return "fill='" + colour() + "'"; }
};

inline constexpr std::string_view guide_stroke = "fill='none' stroke='#777' stroke-dasharray='4 4'";

/// Users' text enters only through `label` and `finish`, which escape it. The picture grows to hold
/// all that is drawn, wherever that is.
class Canvas {
 public:
  void path(std::string_view data, std::string_view attributes) {
    body_.append("<path d='").append(data).append("' ").append(attributes).append("/>\n");
  }

  void line(Point from, Point to, std::string_view attributes) {
    path('M' + pixels(from) + 'L' + pixels(to), attributes);
  }

  void rectangle(const Box& box, std::string_view attributes) {
    cover(box);
    path('M' + pixels({box.left, box.top}) + 'H' + pixels(box.right()) + 'V' +
             pixels(box.bottom()) + 'H' + pixels(box.left) + 'z',
         attributes);
  }

  /// A path each, so that crowded places come out darker.
  void markers(const std::vector<Point>& points, Style style) {
    body_ += "<g fill-opacity='.75' " + style.fill() + ">\n";
    for (const Point& point : points) {
      body_.append("<path d='M").append(pixels(point)).append(style.marker()).append("'/>\n");
    }
    body_ += "</g>\n";
  }

  /// `at` is on the text's centre line.
  void label(Point at, std::string_view content, const TextStyle& style = {}) {
    const double length = text_width(content) * style.size / font_size;
    const double before = style.anchor == "start" ? 0 : style.anchor == "end" ? length : length / 2;
    const double half = style.size / 2;
    cover(style.upright ? Box{at.x - half, at.y + before - length, style.size, length}
                        : Box{at.x - before, at.y - half, length, style.size});
    body_ +=
        text("<text transform='translate(", pixels(at), style.upright ? ")rotate(-90" : "",
             ")' y='", pixels(style.size * 0.35), "' text-anchor='", style.anchor, "' font-size='",
             pixels(style.size), "' fill='", style.colour, "'>", xml_text(content), "</text>\n");
  }

  /// The bounds of the rectangles and labels so far.
  Box bounds() const { return {low_.x, low_.y, high_.x - low_.x, high_.y - low_.y}; }

  /// Puts the user's title, or else `usual_title`, over `area`.
  Plot finish(const Box& area, const PlotOptions& options, std::string_view usual_title) {
    const std::string title = shortened(options.title.empty() ? usual_title : options.title,
                                        std::max(area.width, 500.0) * font_size / 15);
    label({area.left + area.width / 2, low_.y - 18}, title, {.size = 15});
    const Point corner{low_.x - 14, low_.y - 14};
    const Point size{high_.x + 14 - corner.x, high_.y + 14 - corner.y};
    return {text("<svg xmlns='http://www.w3.org/2000/svg' width='", pixels(size.x), "' height='",
                 pixels(size.y), "' viewBox='", pixels(corner), ' ', pixels(size),
                 "' font-family='sans-serif'>\n<title>", xml_text(title), "</title>\n<rect x='",
                 pixels(corner.x - 1), "' y='", pixels(corner.y - 1),
                 "' width='101%' height='101%' fill='#fff'/>\n", body_, "</svg>\n")};
  }

 private:
  void cover(const Box& box) {
    low_ = {std::min(low_.x, box.left), std::min(low_.y, box.top)};
    high_ = {std::max(high_.x, box.right()), std::max(high_.y, box.bottom())};
  }

  std::string body_;
  Point low_;
  Point high_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::drawing
