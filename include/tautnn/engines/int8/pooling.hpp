// Pooling and means of int8 values. Channels fill the lanes.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tautnn/engines/int8/instructions.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// Calls `work(lanes, first)` for each register of `Channels`, and then for each one left over.
template <std::size_t Channels, class Work>
TAUTNN_INLINE void for_each_register(const Work& work) {
  constexpr std::size_t whole = Channels - Channels % native::Lanes::count;
  for (std::size_t c = 0; c != whole; c += native::Lanes::count) work(native::Lanes{}, c);
  for (std::size_t c = whole; c != Channels; ++c) work(portable::Lanes{}, c);
}

enum class Pooling : std::uint8_t { maximum, average, average_with_padding };

struct PoolShape {
  Walk down{}, across{};
  std::size_t channels = 1;
  Pooling kind = Pooling::maximum;
};

/// How far before its input the output must start.
constexpr std::size_t lead_bytes(const PoolShape& shape) {
  const Walk &down = shape.down, &across = shape.across;
  if (down.before == 0 && across.before == 0 && across.windows <= across.size) return 0;
  const std::size_t line = across.windows * shape.channels;
  if (across.windows > across.size) return down.windows * line;
  return down.before * line + across.before * shape.channels;
}

/// The taps of one window that lie in the input.
template <Walk W>
struct Taps {
  /// The first one's position. `counted` includes the padding, but nothing beyond it.
  std::size_t first, count = W.taps, counted = W.taps;

  TAUTNN_INLINE explicit Taps(std::size_t window) : first(window * W.stride) {
    if constexpr (W.is_padded()) {
      const auto before = [start = first](std::size_t end) {
        return std::min(divide_up(end - std::min(end, start), W.dilation), +W.taps);
      };
      count = before(W.before + W.size) - before(W.before);
      counted = before(W.before + W.size + W.after);
      first += before(W.before) * W.dilation - W.before;
    }
  }
};

/// Both sides have one Quantization. An average rounds ties away from zero, as TFLite's does.
template <PoolShape S>
TAUTNN_ONE_COPY void pool(const Byte* x, [[maybe_unused]] Word zero_point, Byte* y) {
  for (std::size_t row = 0; row < S.down.windows; ++row) {
    for (std::size_t column = 0; column < S.across.windows; ++column, y += S.channels) {
      const Taps<S.down> down{row};
      const Taps<S.across> across{column};
      const Byte* const corner = x + (down.first * S.across.size + across.first) * S.channels;
      for_each_register<S.channels>([&]<class L>(L, std::size_t c) TAUTNN_LAMBDA {
        auto all = L::everywhere(S.kind == Pooling::maximum ? -128 : 0);
        for (std::size_t i = 0; i < down.count; ++i) {
          const Byte* const line = corner + i * S.down.dilation * S.across.size * S.channels + c;
          const auto take = [&](std::size_t j) TAUTNN_LAMBDA {
            const Byte* tap = line + j * S.across.dilation * S.channels;
            // clang 19 would turn this loop into Helium's gathers, and miscount the one around it.
            if constexpr (L::count < native::Lanes::count &&
                          native_target == Int8Target::cortex_m55)
              TAUTNN_RENEW_ADDRESS(tap);
            const auto each = L::widened(tap);
            all = S.kind != Pooling::maximum ? all + each : each > all ? each : all;
          };
          if constexpr (S.across.is_padded() || S.across.taps > 8) {
            for (std::size_t j = 0; j < across.count; ++j) take(j);
          } else {
            unroll<S.across.taps>(take);
          }
        }
        if constexpr (S.kind != Pooling::maximum) {
          const auto inside = static_cast<Word>(down.count * across.count);
          const Word count = S.kind == Pooling::average
                                 ? inside
                                 : static_cast<Word>(down.counted * across.counted);
          all += (count - inside) * zero_point;
          const auto sign = all >> 31;
          all = (all + (((count / 2) ^ sign) - sign)) / count;
        }
        L::store(y + c, all, L::everywhere(0));
      });
    }
  }
}

/// The fraction, the exponent, the bias and the output's zero point.
using MeanWords = std::array<Word, 4>;

/// TFLite divides the multiplier by the count, once it has made room by a shift.
constexpr MeanWords pack_mean(Quantization input, Quantization output, std::size_t count) {
  const Multiplier ratio = multiplier_for(double{input.scale} / output.scale);
  Word shift = 0;
  while (count >> (shift + 1) != 0 && shift < 31 + ratio.exponent) ++shift;
  const auto terms = static_cast<std::int64_t>(count);
  return {static_cast<Word>((std::int64_t{ratio.fraction} << shift) / terms),
          ratio.exponent - shift, static_cast<Word>(-input.zero_point * terms), output.zero_point};
}

/// From [Outer, Count, Width] to [Outer, Width]. `y` may be `x`.
template <std::size_t Outer, std::size_t Count, std::size_t Width>
TAUTNN_ONE_COPY void mean(const Byte* x, const Word* words, Byte* y) {
  const Multiplier multiplier{words[0], words[1]};
  for (std::size_t left = Outer; left > 0; --left, x += Count * Width, y += Width) {
    for_each_register<Width>([&]<class L>(L, std::size_t c) TAUTNN_LAMBDA {
      auto sum = L::everywhere(words[2]);
      for (std::size_t i = 0; i < Count; ++i) sum += L::widened(x + i * Width + c);
      Word sums[L::count];
      std::memcpy(&sums[0], &sum, sizeof sum);
      for (const Word each : sums) y[c++] = Clamp{}(std::int64_t{multiplier(each)} + words[3]);
    });
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
