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

template <std::size_t... Extents>
constexpr Text shape_label(Shape<Extents...>) {
  Text text;
  ((text << (text.size == 0 ? "[" : ", ") << Extents), ...);
  return text << "]";
}

template <std::size_t N>
constexpr Text shape_label(TimeSeries<N>) {
  return Text{} << "[time, " << N << "]";
}

/// Empty for a step that only moves values.
template <class Net, std::size_t I>
constexpr SummaryRow summary_row() {
  using C = CallAt<Net, I>;
  constexpr std::size_t member = plan<Net>.steps[I].member;
  if (plan<Net>.steps[I].only_moves) return {};
  SummaryRow row{Text{}, C::Layer::label(), shape_label(typename C::Output{}), Text{} << "0"};
  if constexpr (member != none) {
    const auto& steps = plan<Net>.steps;
    const bool again = std::any_of(steps.begin(), steps.begin() + I,
                                   [](const Step& step) { return step.member == member; });
    constexpr std::size_t count = layout<Net>.layers[member].parameter_count;
    row[0] = layer_keys<Net>[member];
    row[3] = again && count > 0 ? Text{} << "shared" : Text{} << count;
  }
  return row;
}

template <class Net, std::size_t... I>
constexpr auto summary_rows(std::index_sequence<I...>) {
  return std::array<SummaryRow, sizeof...(I) + 2>{
      SummaryRow{Text{} << "Name", Text{} << "Layer", Text{} << "Output", Text{} << "Parameters"},
      SummaryRow{Text{}, Text{} << "Input", shape_label(InputShape<Net>{}), Text{}},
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

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Prints a row for each call of a layer, and the network's totals.
template <class Traits, class Net, class T, class Backend>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const View<Net, T, Backend>&) {
  constexpr std::size_t steps = detail::is_sound<Net> ? detail::plan<Net>.size : 0;
  static constexpr auto rows = detail::summary_rows<Net>(std::make_index_sequence<steps>{});
  static constexpr auto totals = detail::FixedText<255>{}
                                 << parameter_count<Net> << " parameters, "
                                 << multiply_adds<Net> << " multiply-adds, "
                                 << weight_bytes<Net, T> << " bytes of weights, "
                                 << scratch_bytes<Net, T> << " bytes of scratch\n";
  detail::print_table(out, rows);
  return out << totals.characters;
}

}  // namespace tautnn::inline TAUTNN_TARGET
