// Cutting the matrices of one formula into whole registers and a ragged edge.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/engines/xtensor/registers.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The same part of every matrix: `rows` by `columns` registers of `count` elements, from element
/// `first` of each row on. A `Flat` strip sees a matrix as a single long row.
template <class V, class Count, bool Flat>
struct Strip {
  using Vector = V;
  std::size_t rows, columns, first;
  Count count;

  template <class M>
  static constexpr bool is_one_row = Flat || ops::is_one<typename M::Rows>;

  template <class T, class M>
  TAUTNN_INLINE auto stored(const M& m) const {
    const std::size_t stride = is_one_row<M> ? 0 : std::size_t{m.stride};
    if constexpr (std::is_same_v<Count, kernels::Whole<V>>) {
      return StoredRows<V, Count, T>{m.data + first, stride, count};
    } else {
      using Moved = decltype(kernels::moved_as<typename M::Rows>(count));
      return StoredRows<V, Moved, T>{m.data + first, stride,
                                     kernels::moved_as<typename M::Rows>(count)};
    }
  }

  /// A matrix as an xtensor expression.
  template <class M>
  TAUTNN_INLINE auto read(const M& m) const {
    const std::size_t own_rows = is_one_row<M> ? 1 : rows;
    if constexpr (Flat ? ops::is_single<M> : ops::is_one<typename M::Columns>) {
      return Registers{RepeatedColumn<V>{m.data, m.offset(1, 0)}, own_rows, 1};
    } else {
      return Registers{stored<const typename M::Element>(m), own_rows, columns};
    }
  }

  /// A gather or a product as an xtensor expression.
  template <class E>
  TAUTNN_INLINE auto compute(const E& e) const {
    if constexpr (requires { e.sources; }) {
      return Registers{GatheredRows<V, Count, E>{e, first, count}, rows, columns};
    } else {
      return Registers{MultipliedRows<V, Count, E>{e, first, count}, rows, columns};
    }
  }
};

/// Stands for a part that the sizes rule out, and so costs no compile time.
struct NoStrip {};

template <class Part, class Make, class... Arguments>
TAUTNN_INLINE auto make_for(Part strip, [[maybe_unused]] Make make,
                            [[maybe_unused]] const Arguments&... arguments) {
  if constexpr (std::is_same_v<Part, NoStrip>)
    return strip;
  else
    return make(strip, arguments...);
}

/// Something made for the whole registers, and its like for the edge.
template <class Whole, class Edge>
struct Parts {
  Whole whole;
  Edge edge;

  template <bool IsWhole>
  TAUTNN_INLINE const auto& part() const {
    if constexpr (IsWhole)
      return whole;
    else
      return edge;
  }
};

/// `rows` rows of `width` elements, a multiple of `Unit`, in the register that suits them.
template <class T, class Width, std::size_t Unit, bool Flat>
struct Grid {
  using Vector = kernels::VectorFor<T, TAUTNN_HAS_SIMD, Width>;
  static constexpr std::size_t lanes = math::lane_count<Vector>;
  /// The most whole registers that a row can have.
  static constexpr std::size_t most_whole = kernels::width_of<Width> / lanes;
  static constexpr bool may_have_edge = Unit % lanes != 0;
  std::size_t rows;
  Width width;

  TAUTNN_INLINE auto whole_registers() const { return ops::quotient<lanes>(width); }
  TAUTNN_INLINE auto edge_lanes() const { return ops::remainder<lanes>(width); }

  TAUTNN_INLINE auto whole() const {
    if constexpr (most_whole > 0)
      return Strip<Vector, Index<lanes>, Flat>{rows, whole_registers(), 0, {}};
    else
      return NoStrip{};
  }

  TAUTNN_INLINE auto edge() const {
    using Edge = Strip<Vector, decltype(edge_lanes()), Flat>;
    if constexpr (may_have_edge)
      return Edge{rows, 1, width - edge_lanes(), edge_lanes()};
    else
      return NoStrip{};
  }

  /// The Parts that `make(strip, arguments...)` gives.
  template <class Make, class... Arguments>
  TAUTNN_INLINE auto parts(Make make, const Arguments&... arguments) const {
    return Parts<decltype(make_for(whole(), make, arguments...)),
                 decltype(make_for(edge(), make, arguments...))>{
        make_for(whole(), make, arguments...), make_for(edge(), make, arguments...)};
  }

  /// Calls `visit(part, column)` for each register of a row.
  template <class Both, class Visit>
  TAUTNN_INLINE void for_each_register([[maybe_unused]] const Both& both,
                                       const Visit& visit) const {
    if constexpr (most_whole > 0) {
      for (std::size_t column = 0; column < whole_registers(); ++column) visit(both.whole, column);
    }
    if constexpr (may_have_edge) {
      if (edge_lanes() > 0) visit(both.edge, std::size_t{0});
    }
  }
};

template <class Extent>
inline constexpr std::size_t known_factor = ops::Fixed<Extent> ? kernels::width_of<Extent> : 1;

/// The grid for `rows` by `columns` elements of type `T`.
template <class T, bool Flat, class Rows, class Columns>
TAUTNN_INLINE auto grid_of(Rows rows, Columns columns) {
  if constexpr (Flat) {
    constexpr std::size_t unit = known_factor<Rows> * known_factor<Columns>;
    return Grid<T, decltype(ops::times(rows, columns)), unit, true>{1, ops::times(rows, columns)};
  } else {
    return Grid<T, Columns, known_factor<Columns>, false>{rows, columns};
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
