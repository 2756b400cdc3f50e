// Positions along one axis, from a list that is known during compilation.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tautnn/math/random.hpp"
#include "tautnn/ops/slices.hpp"

namespace tautnn {
namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct index_select : Function<index_select<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

/// The first of `indices` that an axis of `length` lacks, or their count.
template <std::size_t N>
constexpr std::size_t first_outside(const std::array<int, N>& indices, int length) {
  std::size_t i = 0;
  while (i < N && indices[i] >= -length && indices[i] < length) ++i;
  return i;
}

/// A plain array, which a device can index too.
template <std::size_t N>
struct Positions {
  std::uint32_t at[N] = {};
};

#ifdef __CUDACC__
template <class Table>
__device__ constexpr auto on_device = Table::entries;
#endif

/// `Table::entries.at[i]`. A device cannot read the host's constants, and has a copy.
template <class Table>
TAUTNN_FN std::size_t look_up(std::size_t i) {
#ifdef __CUDA_ARCH__
  return on_device<Table>.at[i];
#else
  return Table::entries.at[i];
#endif
}

template <std::size_t N>
constexpr Positions<N> counted_from_start(const std::array<int, N>& indices, int length) {
  Positions<N> positions;
  for (std::size_t j = 0; j < N; ++j)
    positions.at[j] = static_cast<std::uint32_t>(from_start(indices[j], length));
  return positions;
}

/// Where each of `Reach` positions is copied to. Position p has entry `2 * p` copies, which are
/// listed from the place that entry `2 * p + 1` gives. No loop is longer than the list of
/// `sources`, so that a long axis stays within the limits of constant evaluation.
template <std::size_t Reach, std::size_t N>
constexpr auto list_copies(const Positions<N>& sources) {
  Positions<2 * Reach + N> table;
  for (const std::size_t p : sources.at) ++table.at[2 * p];
  std::uint32_t end = 2 * Reach;
  for (std::uint32_t j = N; j-- > 0;) {
    const std::size_t p = sources.at[j];
    if (table.at[2 * p + 1] == 0) table.at[2 * p + 1] = end += table.at[2 * p];
    table.at[--table.at[2 * p + 1]] = j;
  }
  return table;
}

/// The `Pick` of a list of positions.
template <std::size_t From, int... Indices>
struct Listed {
  static constexpr std::size_t from = From, to = sizeof...(Indices);
  static constexpr double fill = 0;
  static constexpr bool fills = false;
  static constexpr Positions<to> entries =
      counted_from_start(std::array<int, to>{Indices...}, static_cast<int>(From));

  /// Only a backward pass needs them.
  struct Copies {
    static constexpr std::size_t reach =
        *std::max_element(+Listed::entries.at, Listed::entries.at + to) + 1;
    static constexpr auto entries = list_copies<reach>(Listed::entries);
  };

  static TAUTNN_FN std::size_t source(std::size_t j) { return look_up<Listed>(j); }

  template <class V>
  static TAUTNN_FN V sum_of_copies(std::size_t p, V zero, const auto& term) {
    if (p >= Copies::reach) return zero;
    const std::size_t count = look_up<Copies>(2 * p), first = look_up<Copies>(2 * p + 1);
    return ops::sum_of<(to > ops::terms_in_a_run)>(
        count, zero, [&](std::size_t i) TAUTNN_LAMBDA { return term(look_up<Copies>(first + i)); });
  }
};

/// The call's name in summaries and signatures. A label is short, so a hash stands for a long list.
template <int Axis, class Pick>
struct IndexSelect : BuiltIn<IndexSelect<Axis, Pick>> {
  static constexpr Text label() {
    Text text = Text{} << "index_select(" << Axis;
    if (Pick::to <= 8) {
      for (const std::uint32_t position : Pick::entries.at) text << ", " << position;
      return text << ")";
    }
    std::uint64_t hash = 0;
    for (const std::uint32_t position : Pick::entries.at) hash = Random{Seed{hash}}.bits(position);
    return text << ", " << Pick::to << " positions #" << hash << ")";
  }
};

}  // namespace detail

/// `x.index_select(Axis, tensor([Indices...]))`. Positions may repeat, and negative ones count from
/// the end.
template <int Axis, int... Indices, class S>
constexpr auto index_select(Value<S> x) {
  constexpr int length = detail::length_of<S>(Axis);
  constexpr std::array<int, sizeof...(Indices)> indices{Indices...};
  constexpr std::size_t wrong = detail::first_outside(indices, length);
  if constexpr (indices.empty()) {
    return detail::refuse_range<detail::named::index_select<Axis>, Axis>(x);
  } else if constexpr (wrong < indices.size()) {
    return detail::refuse_range<detail::named::index_select<Axis, indices[wrong]>, Axis>(x);
  } else {
    using Pick = detail::Listed<static_cast<std::size_t>(length), Indices...>;
    return detail::record_composite<detail::IndexSelect<detail::from_front<S>(Axis), Pick>>(
        detail::none, [&] { return detail::resampled<detail::own_axis<S>(Axis), Pick>(x); }, x);
  }
}

}  // namespace tautnn
