// The first argument of a layer's forward and backward.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/backends/primitives.hpp"
#include "tautnn/graph/state.hpp"
#include "tautnn/math/random.hpp"
#include "tautnn/support/pack.hpp"

namespace tautnn::detail {

/// Scratch memory that has yet to be cut into matrices.
template <class Pointer, class Rows>
struct Region {
  Pointer per_row, per_batch;
  /// The rows of the layer's input, and the rows that there is room for.
  Rows rows, pitch;

  template <class... Matrices>
  TAUTNN_INLINE constexpr auto cut(Scratch<Matrices...>) const {
    [[maybe_unused]] Region rest = *this;
    return Pack<decltype(rest.take(Matrices{}))...>{{rest.take(Matrices{})}...};
  }

  template <std::size_t Columns>
  TAUTNN_INLINE constexpr auto take(PerRow<Columns>) {
    per_row += Columns * pitch;
    return ops::matrix(per_row - Columns * pitch, rows, Index<Columns>{});
  }

  template <std::size_t Columns>
  TAUTNN_INLINE constexpr auto take(PerBatch<Columns>) {
    per_batch += Columns;
    return ops::matrix(per_batch - Columns, Index<1>{}, Index<Columns>{});
  }
};

/// The primitives, and what belongs to one call of one layer.
template <class Engine, class C, bool Training, class Memory>
struct Pass : ops::Primitives<Engine> {
  /// False in inference, and for a frozen layer.
  static constexpr bool training = Training;

  Memory saved_memory, temporary_memory;
  Seed seed;
  std::size_t step;

  /// The matrices that the layer lists in `Saved`, for a structured binding.
  TAUTNN_INLINE constexpr auto saved() const
    requires Training
  {
    return saved_memory.cut(typename C::Saved{});
  }

  /// The matrices that the layer lists in `Temporary`, for a structured binding.
  TAUTNN_INLINE constexpr auto temporary() const {
    return temporary_memory.cut(typename C::Temporary{});
  }

  /// Random numbers that differ between calls and between training steps.
  TAUTNN_INLINE constexpr Random random() const { return Random{seed}.fork(step); }
};

}  // namespace tautnn::detail
