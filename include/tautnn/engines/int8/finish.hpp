// From the sums of a tile to its int8 results.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "tautnn/engines/int8/instructions.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// The general form, for `count` outputs of one block. `fields` are the first one's, `lanes` apart.
TAUTNN_NOINLINE inline void finish_generally(const Word* sums, const Byte* fields,
                                             std::size_t lanes, bool adds_bias, Byte* y,
                                             std::size_t count) {
  const auto* field = reinterpret_cast<const Word*>(fields);
  for (std::size_t i = 0; i < count; ++i, ++field) {
    const Multiplier multiplier{field[fraction_field * lanes], field[shift_field * lanes]};
    const Word sum = wrapping_sum(sums[i], adds_bias ? field[bias_field * lanes] : 0);
    y[i] = Clamp{}(std::int64_t{multiplier(sum)} + field[offset_field * lanes]);
  }
}

/// Where the results of a filter go, and how they are made.
struct Finish {
  /// The outputs of a pixel.
  std::size_t pitch;
  bool rectified;
  Form form;
};

/// Stores `Outputs` results for each of `Pixels` pixels. `sum(pixel, vector)` is a register of
/// sums.
template <class Dot, WeightOrder Order, Finish F, std::size_t Pixels, std::size_t Outputs,
          class Sum>
TAUTNN_INLINE void finish_tile(const Sum& sum, const Byte* fields, bool is_general, Byte* y) {
  using L = typename Dot::Lanes;
  constexpr std::size_t vectors = divide_up(Outputs, L::count);
  const auto fields_of = [&](std::size_t v) TAUTNN_LAMBDA {
    return fields + (Order.field_of(v * L::count, 0) - Order.field_of(0, 0));
  };
  const auto count_of = [](std::size_t v) TAUTNN_LAMBDA {
    return v + 1 < vectors ? L::count : Outputs - v * L::count;
  };

  if (F.form == Form::general || (F.form == Form::either && is_general)) [[unlikely]] {
    Word all[vectors][Pixels][L::count];
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < vectors * Pixels; ++i) {
      const auto each = sum(i % Pixels, i / Pixels) ^ Dot::flipped;
      std::memcpy(all[i / Pixels][i % Pixels], &each, sizeof each);
    }
    for (std::size_t i = 0; i < vectors * Pixels; ++i) {
      const std::size_t v = i / Pixels, p = i % Pixels;
      finish_generally(all[v][p], fields_of(v), Order.lanes, !Dot::takes_bias,
                       y + p * F.pitch + v * L::count, count_of(v));
    }
    return;
  }

  TAUTNN_UNROLL_LOOP
  for (std::size_t v = 0; v < vectors; ++v) {
    const auto field = [&](std::size_t which) TAUTNN_LAMBDA {
      return L::load(fields_of(v) + which * Order.lanes * 4);
    };
    const portable::Scale<L> scale{
        Dot::takes_bias ? L::everywhere(Dot::flipped) : field(bias_field), field(fraction_field),
        field(offset_field), field(shift_field)};
    TAUTNN_UNROLL_LOOP
    for (std::size_t p = 0; p < Pixels; ++p) {
      const auto value = L::template unshifted<F.rectified>(sum(p, v), scale);
      Byte* const to = y + p * F.pitch + v * L::count;
      if (count_of(v) == L::count) {
        L::store(to, value, scale.shift);
      } else {
        Byte whole[L::count];
        L::store(&whole[0], value, scale.shift);
        std::memcpy(to, &whole[0], Outputs % L::count);
      }
    }
  }
}

/// A variable that a tile seldom needs. A microcontroller has no register to spare for it.
template <class T>
using Spilled = std::conditional_t<TAUTNN_HAS_OPERATING_SYSTEM, T, volatile T>;

/// Calls `tile(Index<outputs>, weights, fields, y)` for each `Width` of `Outputs`, and then for the
/// rest. `y` is a `Pointer` to where those outputs go. A tile returns `fields`, which it may have
/// reached through its weights, so that one register serves both.
template <WeightOrder Order, std::size_t Outputs, std::size_t Width, class Pointer, class Tile>
TAUTNN_INLINE void for_each_width(const Byte* blocks, Byte* first, const Tile& tile) {
  constexpr std::size_t whole = Outputs / Width * Width;
  Pointer y = first;
  const Pointer end = first + whole;
  if constexpr (Width % Order.lanes != 0) {
    for (std::size_t i = 0; i != whole; i += Width) {
      tile(Index<Width>{}, blocks + Order.weights_of(i), blocks + Order.field_of(i, 0), y);
      y = y + Width;
    }
  } else if constexpr (whole > 0) {
    Byte* next = nullptr;
    do {
      TAUTNN_RENEW_ADDRESS(blocks);
      blocks = tile(Index<Width>{}, blocks, blocks + Order.field_of(0, 0), y) +
               (Order.weights_of(Width) - Order.field_of(0, 0));
      next = y + Width;
      y = next;
    } while (whole > Width && next != end);
    blocks -= Order.weights_of(whole);
  }
  if constexpr (whole < Outputs)
    tile(Index<Outputs - whole>{}, blocks + Order.weights_of(whole),
         blocks + Order.field_of(whole, 0), y);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
