// The first argument of a layer's forward and backward.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tautnn/formulas/primitives.hpp"
#include "tautnn/graph/trace.hpp"
#include "tautnn/infer/pass_seeds.hpp"
#include "tautnn/support/pack.hpp"

namespace tautnn::detail {

/// Scratch memory that has yet to be cut into matrices.
template <class Pointer, class Samples, std::size_t RowsInSample>
struct Region {
  Pointer per_sample, per_batch;
  /// The samples of the layer's input, and the samples that there is room for.
  Samples samples;
  std::size_t pitch;

  template <class... Matrices>
  TAUTNN_INLINE constexpr auto cut(Scratch<Matrices...>) const {
    [[maybe_unused]] Region rest = *this;
    return Pack<decltype(rest.take(Matrices{}))...>{{rest.take(Matrices{})}...};
  }

  template <std::size_t Columns>
  TAUTNN_INLINE constexpr auto take(PerRow<Columns>) {
    return take(PerSample<RowsInSample, Columns>{});
  }

  template <std::size_t Rows, std::size_t Columns>
  TAUTNN_INLINE constexpr auto take(PerSample<Rows, Columns>) {
    const Pointer first = per_sample;
    per_sample += Rows * Columns * pitch;
    return ops::matrix(first, ops::times(samples, Index<Rows>{}), Index<Columns>{});
  }

  template <std::size_t Columns>
  TAUTNN_INLINE constexpr auto take(PerBatch<Columns>) {
    per_batch += Columns;
    return ops::matrix(per_batch - Columns, Index<1>{}, Index<Columns>{});
  }
};

/// A frozen layer runs as in inference, but a backward pass may follow.
enum class Phase : std::uint8_t { inference, frozen, training };

/// The primitives, and what belongs to call `C` of one layer. `Count` is the Frame's `Rows`.
template <class Engine, class C, Phase When, class Pointer, class Count>
struct Pass : ops::Primitives<Engine, !IsBuiltIn<typename C::Layer>> {
  /// False in inference, and for a frozen layer.
  static constexpr bool training = When == Phase::training;
  /// Whether a backward pass may follow, and `saved()` exists. It does for a frozen layer too.
  static constexpr bool saves = When != Phase::inference;
  /// The shape of one sample of the layer's input.
  using In = typename C::template Input<0>;
  using Memory = Region<Pointer, std::conditional_t<In::batched, Count, Index<1>>, C::rows>;

  Memory saved_memory, temporary_memory;
  typename PassSeeds<Pointer>::Type seed;
  std::size_t step;

  // A time series has a row for each sequence at step 0, then for each at step 1, and so on.
  Count sequences, steps;
  Region<Pointer, Count, 1> state_memory;
  /// How many steps the carried state has seen.
  std::size_t position;
  /// How many pieces came before, where one call takes a long sequence in pieces.
  std::size_t piece;

  /// The matrices that the layer lists in `Saved`, for a structured binding.
  TAUTNN_INLINE constexpr auto saved() const
    requires saves
  {
    return saved_memory.cut(typename C::Saved{});
  }

  /// The matrices that the layer lists in `Temporary`, for a structured binding.
  TAUTNN_INLINE constexpr auto temporary() const {
    return temporary_memory.cut(typename C::Temporary{});
  }

  /// `saved()` if a backward pass may follow, and otherwise `temporary()`.
  TAUTNN_INLINE constexpr auto saved_or_temporary() const {
    if constexpr (saves)
      return saved();
    else
      return temporary();
  }

  /// The matrices that the layer lists in `Carried`, for a structured binding.
  TAUTNN_INLINE constexpr auto carried() const { return state_memory.cut(typename C::Carried{}); }

  /// The rows of `m` that belong to step `t`.
  template <class M>
  TAUTNN_INLINE constexpr auto at_step(const M& m, std::size_t t) const {
    return ops::rows_from(m, t * sequences, sequences);
  }

  /// Random numbers that differ between calls and between training steps.
  TAUTNN_INLINE constexpr Random random() const { return Random{Seed(seed)}.fork(step); }

  /// The same `bits32`, for `generate` alone: a device draws them from its own count of passes.
  TAUTNN_INLINE constexpr auto random_in_engine() const {
    if constexpr (std::is_same_v<decltype(seed), Seed>)
      return random();
    else
      return seed.on_device(step);
  }
};

}  // namespace tautnn::detail
