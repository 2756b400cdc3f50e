// `std::cout << model`: each layer with its name, output shape and parameter count.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <iosfwd>

#include "tautnn/infer/view.hpp"
#include "tautnn/support/text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

using SummaryRow = std::array<Text, 4>;

template <class S>
constexpr Text shape_label() {
  Text text = Text{} << (S::timed ? "[time" : "[");
  for (const std::size_t extent : S::extents) text << (text.size > 1 ? ", " : "") << extent;
  return text << "]";
}

/// Empty for a step that is no call of a layer or function, nor an input or a tensor.
template <class Net, std::size_t I>
constexpr SummaryRow summary_row() {
  constexpr const Step& step = plan<Net>.steps[I];
  if constexpr (step.only_moves || step.inner || step.kind == Kind::constant) {
    return {};
  } else {
    using C = CallAt<Net, I>;
    SummaryRow row{Text{}, C::Layer::label(), shape_label<typename C::Output>(), Text{}};
    if constexpr (step.member != none) {
      const auto& steps = plan<Net>.steps;
      const bool again = std::any_of(steps.begin(), steps.begin() + I, [](const Step& earlier) {
        return earlier.member == plan<Net>.steps[I].member && !earlier.inner;
      });
      constexpr std::size_t count = layout<Net>.layers[step.member].parameter_count;
      row[0] = layer_keys<Net>[step.member];
      row[3] = again && count > 0 ? Text{} << "shared" : Text{} << count;
    } else if (step.kind != Kind::input) {
      row[3] << "0";
    }
    return row;
  }
}

template <class Net, std::size_t... I>
constexpr auto summary_rows(std::index_sequence<I...>) {
  return std::array<SummaryRow, sizeof...(I) + 1>{
      SummaryRow{Text{} << "Name", Text{} << "Layer", Text{} << "Output", Text{} << "Parameters"},
      summary_row<Net, I>()...};
}

template <class Stream, class Rows>
void print_table(Stream& out, const Rows& rows) {
  std::array<std::size_t, 4> widths{};
  for (const SummaryRow& row : rows) {
    for (std::size_t c = 0; c < widths.size(); ++c) widths[c] = std::max(widths[c], row[c].size);
  }
  for (const SummaryRow& row : rows) {
    if (row[1].size == 0) continue;
    // Words are aligned left, and the count right.
    const std::size_t last = row[3].size == 0 ? 2 : 3;
    for (std::size_t c = 0; c < last; ++c) {
      out << row[c].characters;
      const std::size_t count_indent = c == 2 ? widths[3] - row[3].size : 0;
      for (std::size_t i = row[c].size; i < widths[c] + 2 + count_indent; ++i) out << ' ';
    }
    out << row[last].characters << '\n';
  }
}

template <class Net, class T, class Stream, class Rows>
Stream& print_summary(Stream& out, const Rows& rows) {
  static constexpr auto totals = FixedText<255>{} << parameter_count<Net> << " parameters, "
                                                  << multiply_adds<Net> << " multiply-adds, "
                                                  << weight_bytes<Net, T> << " bytes of weights, "
                                                  << scratch_bytes<Net, T> << " bytes of scratch\n";
  print_table(out, rows);
  return out << totals.characters;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Prints a row for each call of a layer, and the network's totals.
template <class Traits, class Net, class T, class Backend>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const View<Net, T, Backend>&) {
  constexpr std::size_t steps = detail::is_sound<Net> ? detail::plan<Net>.size : 0;
  static constexpr auto rows = detail::summary_rows<Net>(std::make_index_sequence<steps>{});
  return detail::print_summary<Net, T>(out, rows);
}

}  // namespace tautnn::inline TAUTNN_TARGET
