// What each processor's kernels need of scratch memory, as plain data that any compiler can read.
// So a host can work out a microcontroller's arena. Kernels check their row when they compile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/engines/int8/shapes.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

enum class Kernels : std::uint8_t { portable, dsp, helium, neon, neon_dot, sse2, avx2, vnni };

struct Processor {
  /// The order that `kernels` take. The portable ones run the others.
  Int8Target order;
  Kernels kernels;
  bool has_operating_system;

  /// Values start on multiples of this many bytes.
  constexpr std::size_t alignment() const { return has_operating_system ? 64 : 16; }
  /// The size of a band whose lines are short.
  constexpr std::size_t band_bytes() const { return has_operating_system ? 8192 : 256; }
  /// A kernel may read this many bytes past a band or a panel.
  constexpr std::size_t slack_bytes() const { return has_operating_system ? 32 : 16; }
};

inline constexpr Processor this_processor{native_target,
#if defined(TAUTNN_INT8_HELIUM)
                                          Kernels::helium,
#elif defined(TAUTNN_INT8_NEON) && defined(__ARM_FEATURE_DOTPROD)
                                          Kernels::neon_dot,
#elif defined(TAUTNN_INT8_NEON)
                                          Kernels::neon,
#elif defined(TAUTNN_INT8_DSP)
                                          Kernels::dsp,
#elif defined(TAUTNN_INT8_VNNI)
                                          Kernels::vnni,
#elif defined(TAUTNN_INT8_AVX2)
                                          Kernels::avx2,
#elif defined(TAUTNN_INT8_SSE2)
                                          Kernels::sse2,
#else
                                          Kernels::portable,
#endif
                                          TAUTNN_HAS_OPERATING_SYSTEM};

/// The constants of a `Dot` that have the same names. portable.hpp explains them.
struct Tiling {
  std::size_t most_sums, widest, outputs, pixels = 1, input_bytes = 1, panel_bytes = 1;
  bool gathers = false, converts = false;

  constexpr bool operator==(const Tiling&) const = default;
};

template <class Dot>
inline constexpr Tiling tiling_of{Dot::most_sums,   Dot::widest,      Dot::outputs, Dot::pixels,
                                  Dot::input_bytes, Dot::panel_bytes, Dot::gathers, Dot::converts};

/// Of the `Dot` for a dense filter with `pixels` pixels.
constexpr Tiling dense_tiling(Kernels kernels, const WeightOrder& order, std::size_t pixels) {
  const auto size = [](bool first, std::size_t a, std::size_t b) { return first ? a : b; };
  switch (kernels) {
    case Kernels::dsp: {
      const std::size_t pairs = order.lanes / 2;
      if (pixels >= 4) return {2, 1, 2, 2, 1, 2, true};
      return {pairs, pairs, 2, 1, 1, 2, order.blocks > 1 && order.steps <= 128};
    }
    case Kernels::helium:
      return {8, 4, 1};
    case Kernels::neon:
      return {12, 2, 4};
    case Kernels::neon_dot:
      return {24, 4, 4};
    case Kernels::sse2:
      return {.most_sums = 8, .widest = 2, .outputs = 4, .converts = true};
    case Kernels::avx2:
      return {.most_sums = size(pixels == 1, 4, 6),
              .widest = size(pixels == 1, 4, 1),
              .outputs = 8,
              .input_bytes = 2,
              .converts = true};
    case Kernels::vnni:
      return {.most_sums = size(pixels <= 12, 24, 12),
              .widest = size(pixels == 1, 8, 2),
              .outputs = order.lanes,
              .converts = true};
    default:
      return {2, 1, 2};
  }
}

/// The `most_sums` of a `ColumnDot`.
constexpr std::size_t column_sums(Kernels kernels) {
  constexpr std::size_t sums[] = {3, 6, 3, 12, 12, 8, 8, 16};  // In the order of `Kernels`.
  return sums[static_cast<std::size_t>(kernels)];
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
