// Checks the int8 kernels against plain loops over TFLite's formulas. It uses no heap, exceptions
// or test framework, so that it also runs on microcontrollers.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tautnn/engines/int8/elementwise.hpp"
#include "tautnn/engines/int8/filter.hpp"
#include "tautnn/engines/int8/pack.hpp"
#include "tautnn/engines/int8/pooling.hpp"
#include "tautnn/engines/int8/softmax.hpp"

namespace int8_checks {

using namespace tautnn;
using namespace tautnn::detail::int8;
using std::int64_t;
using std::size_t;

/// Gets what failed, and in which round.
using Report = void (*)(const char* what, size_t round);

struct Dice {
  std::uint32_t state;

  int between(int low, int high) {
    state = state * 1664525U + 1013904223U;
    return low + static_cast<int>((state >> 8) % static_cast<unsigned>(high - low + 1));
  }
  /// Half of them are at an end of the range.
  Byte byte() {
    const int kind = between(0, 3);
    return static_cast<Byte>(kind == 0 ? -128 : kind == 1 ? 127 : between(-128, 127));
  }
  /// From 2^low to 2^high.
  float scale(int low, int high) {
    float real = static_cast<float>(between(1 << 20, 1 << 21)) / (1 << 20);
    for (int e = between(low, high - 1); e != 0; e += e < 0 ? 1 : -1) real *= e < 0 ? 0.5F : 2.F;
    return real;
  }
};

/// `sum * real`, as TFLite's specification rounds it.
inline int64_t rescaled(int64_t sum, double real) {
  int exponent = 0;
  while (real >= 1) real /= 2, ++exponent;
  while (real < 0.5) real *= 2, --exponent;
  auto fraction = static_cast<int64_t>(real * 0x1p32 + 1) / 2;
  if (fraction == int64_t{1} << 31) fraction /= 2, ++exponent;
  if (exponent < -31) return 0;
  const int64_t product = sum * (int64_t{1} << std::max(exponent, 0)) * fraction;
  const int64_t high = (product + (product < 0 ? 1 - (1 << 30) : 1 << 30)) / (int64_t{1} << 31);
  const int64_t unit = int64_t{1} << std::max(-exponent, 0);
  return (high + (high < 0 ? -unit : unit) / 2) / unit;
}

inline Byte clamped(int64_t value, Clamp clamp) {
  return static_cast<Byte>(std::clamp<int64_t>(value, clamp.low, clamp.high));
}

inline constexpr size_t room = 40'000, guard = 64;
inline std::array<Byte, room> input, other, weights, expected;
alignas(64) inline std::array<Byte, 3 * room> memory;
alignas(64) inline std::array<Word, room> packed;

/// The position under a tap, which is past the input in the padding.
inline size_t position(const Walk& walk, size_t window, size_t tap) {
  return window * walk.stride + tap * walk.dilation - walk.before;
}

/// Calls `visit(tap, position)` for the taps of a window that are in the input.
template <class Visit>
void for_each_tap(const Walk& down, const Walk& across, size_t window, const Visit& visit) {
  for (size_t tap = 0; tap < down.taps * across.taps; ++tap) {
    const size_t y = position(down, window / across.windows, tap / across.taps);
    const size_t x = position(across, window % across.windows, tap % across.taps);
    if (y < down.size && x < across.size) visit(tap, y * across.size + x);
  }
}

/// Runs `run(x, y, temporary)` with the output as near to the input as `lead` allows, and looks for
/// wrong results and for writes anywhere else.
template <class Run>
bool gives_expected(size_t inputs, size_t outputs, size_t lead, size_t temporary, const Run& run) {
  const size_t start = guard + temporary + guard + 1,
               end = start + std::max(outputs, lead + inputs);
  Byte* const all = memory.data();
  std::fill_n(all, end + guard, Byte{0x55});
  std::copy_n(input.data(), inputs, all + start + lead);
  run(all + start + lead, all + start, all + guard);
  const auto is_clean = [](const Byte* first) {
    return std::all_of(first, first + guard, [](Byte b) { return b == 0x55; });
  };
  return std::equal(all + start, all + start + outputs, expected.data()) && is_clean(all) &&
         is_clean(all + guard + temporary) && is_clean(all + end);
}

enum Round : std::uint8_t {
  usual,
  narrow_clamp,
  dead_channels,
  extreme_weights,
  extreme_shifts,
  rounds
};

struct FilterCase {
  std::array<float, 256> scales{};
  std::array<Word, 256> bias{};
  FilterNumbers numbers;

  FilterCase(const FilterShape& shape, size_t round) {
    Dice dice{static_cast<std::uint32_t>(shape.depth() * 100 + round)};
    const size_t count = shape.outputs * shape.depth();
    for (Byte& x : input) x = dice.byte();
    for (size_t i = 0; i < count; ++i)
      weights[i] =
          round >= extreme_weights ? dice.byte() : static_cast<Byte>(dice.between(-100, 100));
    int spread = 7;  // The bits by which a typical sum exceeds a result.
    for (size_t depth = shape.depth(); depth > 3; depth /= 4) ++spread;
    for (size_t i = 0; i < shape.outputs; ++i) {
      scales[i] = dice.scale(-spread - 1, -spread + 1);
      bias[i] = dice.between(-20'000, 20'000);
      if (round >= dead_channels && i % 3 == 1) {
        scales[i] = dice.scale(-36, -30);
        bias[i] = dice.between(-1, 1) * ((1 << 30) + 128);
      }
      if (round == extreme_shifts && i % 3 == 2) {
        scales[i] = dice.scale(-26, 2);
        bias[i] = scales[i] < 0x1p-20F ? bias[i] * 40'000 : 0;
      }
    }
    if (round == extreme_shifts) scales[0] = 0.75F;
    const Quantization output{1, round == usual && shape.rectified ? -128 : dice.between(-128, 60)};
    const Word low = shape.rectified ? output.zero_point : round == narrow_clamp ? -90 : -128;
    numbers = {{weights.data(), count},
               {scales.data(), shape.outputs},
               {bias.data(), shape.outputs},
               {1, dice.byte()},
               output,
               {low, round == narrow_clamp ? 99 : 127}};
    for (size_t i = 0; i < shape.pixels() * shape.outputs; ++i) expected[i] = result(shape, i);
  }

  Byte result(const FilterShape& shape, size_t i) const {
    const size_t output = i % shape.outputs, inputs = shape.inputs / shape.groups;
    const size_t first = output / (shape.outputs / shape.groups) * inputs;
    int64_t sum = bias[output];
    for_each_tap(shape.down, shape.across, i / shape.outputs, [&](size_t tap, size_t at) {
      for (size_t c = 0; c < inputs; ++c) {
        sum += int64_t{weights[output * shape.depth() + tap * inputs + c]} *
               (input[at * shape.inputs + first + c] - numbers.input.zero_point);
      }
    });
    return clamped(rescaled(sum, scales[output]) + numbers.output.zero_point, numbers.clamp);
  }
};

using Kernel = void (*)(const Byte*, const Word*, Byte*, void*);

/// `first` is for `form`, and `general` for the rounds that a quick form does not take.
inline void check_filter(Report report, const char* name, const FilterShape& shape,
                         Int8Target target, size_t temporary, Form form, Kernel first,
                         Kernel general) {
  for (size_t round = 0; round < rounds; ++round) {
    const FilterCase given{shape, round};
    const Form best = best_form(target, shape, given.numbers);
    if (round <= dead_channels ? best != Form::quick
                               : round == extreme_shifts && best != Form::general)
      report("the best form", round);
    const bool takes_first = form == Form::either || best == Form::quick;
    pack_filter(target, takes_first ? form : Form::general, shape, given.numbers, packed.data());
    if (!gives_expected(shape.down.size * shape.across.size * shape.inputs,
                        shape.pixels() * shape.outputs, lead_bytes(shape), temporary,
                        [&](const Byte* x, Byte* y, Byte* scratch) {
                          (takes_first ? first : general)(x, packed.data(), y, scratch);
                        }))
      report(name, round);
  }
}

/// Firmware has the forms of a header, and a host that of a Model. The order of the Cortex-M4
/// differs between the two.
template <FilterShape S, Int8Target Target = native_target>
void check_filter(Report report, const char* name) {
  constexpr bool as_header = Target == Int8Target::cortex_m4 || !TAUTNN_HAS_OPERATING_SYSTEM;
  constexpr Form first = as_header ? Form::quick : Form::either;
  check_filter(report, name, S, Target, temporary_bytes<S>, first, filter<S, Target, first>,
               filter < S, Target, as_header ? Form::general : first >);
}

constexpr Walk walk(size_t size, size_t taps, size_t stride = 1, size_t before = 0,
                    size_t after = 0, size_t dilation = 1) {
  const size_t windows = (size + before + after - (taps - 1) * dilation - 1) / stride + 1;
  return {size, windows, taps, stride, dilation, before, after};
}

inline void check_filters(Report report) {
  constexpr FilterShape first_layer{walk(23, 5, 2, 2, 2), walk(9, 3, 2, 0, 1), 3, 7, 1, true};
  constexpr FilterShape depthwise{walk(7, 3, 1, 1, 1), walk(13, 3, 1, 1, 1), 19, 19, 19, true};
  check_filter<FilterShape{{}, {}, 203, 152}>(report, "a Linear");
  check_filter<FilterShape{{}, {}, 1040, 23, 1, true}>(report, "a Linear without a band");
  check_filter<FilterShape{{}, {3, 3}, 5, 3, 1, true}>(report, "a small Linear on three rows");
  check_filter<FilterShape{walk(27, 1), walk(13, 1), 24, 70, 1, true}>(report, "1 x 1");
  check_filter<FilterShape{{}, {12, 12}, 6, 3}>(report, "fewer outputs than lanes");
  check_filter<first_layer>(report, "a first layer");
  check_filter<FilterShape{walk(21, 3, 1, 1, 1), walk(12, 3, 1, 1, 1), 48, 20}>(report, "3 x 3");
  check_filter<FilterShape{walk(9, 2, 3, 3, 0, 2), walk(8, 3, 1, 2, 2, 2), 12, 15, 3}>(
      report, "groups and dilation");
  check_filter<FilterShape{{}, walk(41, 5, 2, 4, 0), 6, 9}>(report, "a signal");
  check_filter<depthwise>(report, "depthwise");
  check_filter<FilterShape{walk(38, 6, 2, 2, 3), walk(40, 2, 2, 0, 1, 2), 4, 8, 4}>(
      report, "depthwise, with two outputs for each input");
  check_filter<FilterShape{{}, walk(330, 17, 1, 20, 0), 32, 32, 32}>(report, "a depthwise signal");

  // Weights in the order of another processor.
  detail::unroll<4>([&](auto i) {
    if constexpr (constexpr auto target = static_cast<Int8Target>(i + 1); target != native_target) {
      check_filter<first_layer, target>(report, "a first layer for another target");
      check_filter<depthwise, target>(report, "depthwise for another target");
    }
  });
}

/// Sums that only rare inputs reach must rule out the quick form too.
inline void check_forms(Report report) {
  const auto form = [](Int8Target target, size_t depth, Word bias) {
    const std::array scales{0x1.8p-24F};
    const std::array<Word, 2> biases{0, bias};
    std::fill_n(weights.data(), 2 * depth, Byte{127});
    return best_form(target, {{}, {}, depth, 2}, {{weights.data(), 2 * depth}, scales, biases});
  };
  // 516 * 127 * 128 is below 2^23, and one more product is not.
  if (form(Int8Target::cortex_m4, 516, 0) != Form::quick ||
      form(Int8Target::cortex_m4, 517, 0) != Form::general ||
      form(Int8Target::x86, 517, 0) != Form::quick)
    report("the form of a long sum", 0);
  if (form(Int8Target::x86, 517, (1 << 30) - 517 * 127 * 128) != Form::general)
    report("the form of a large bias", 0);
}

inline void check_arithmetic(Report report) {
  constexpr size_t size = 1003;
  for (size_t round = 0; round < 120; ++round) {
    Dice dice{static_cast<std::uint32_t>(round)};
    const size_t kind = round % 3, step = round % 7 == 0 ? 0 : 1;
    const int range = round < 60 ? 2 : 18;
    const Quantization a{dice.scale(-range, range), dice.byte()};
    const Quantization b{round % 5 == 0 ? a.scale : dice.scale(-range, range), dice.byte()};
    const double larger = std::max(a.scale, b.scale);
    const Quantization output{(kind == 2 ? 128 * a.scale * b.scale : std::max(a.scale, b.scale)) *
                                  dice.scale(-range / 2, range / 2),
                              dice.byte()};
    const Clamp clamp =
        round % 4 == 0 ? Clamp{-100, 50} : Clamp{round % 4 == 1 ? output.zero_point : -128};
    for (size_t i = 0; i < size; ++i) {
      input[i] = dice.byte(), other[i] = dice.byte();
      const int64_t x = input[i] - a.zero_point, y = other[i * step] - b.zero_point;
      const int64_t sum = rescaled(x * (1 << 20), a.scale / (2 * larger)) +
                          (kind == 1 ? -1 : 1) * rescaled(y * (1 << 20), b.scale / (2 * larger));
      const int64_t result = kind == 2 ? rescaled(x * y, double{a.scale} * b.scale / output.scale)
                                       : rescaled(sum, 2 * larger / (0x1p20 * output.scale));
      expected[i] = clamped(result + output.zero_point, clamp);
    }
    const BinaryWords words =
        kind == 2 ? pack_multiply(a, b, output, clamp) : pack_add(a, b, output, clamp, kind == 1);
    if (!gives_expected(size, size, 0, 0, [&](const Byte* x, Byte* y, Byte*) {
          (kind == 2 ? combine<true> : combine<false>)({x}, {other.data(), step}, words.data(), y,
                                                       size);
        }))
      report(kind == 2 ? "a product" : "a sum", round);
  }
}

template <PoolShape S>
void check_pooling(Report report, const char* name) {
  constexpr size_t outputs = S.down.windows * S.across.windows * S.channels;
  constexpr Word zero_point = -77;
  Dice dice{outputs};
  for (Byte& x : input) x = dice.byte();
  for (size_t i = 0; i < outputs; ++i) {
    int64_t sum = 0, count = 0, largest = -128, counted = 0;
    for_each_tap(S.down, S.across, i / S.channels, [&](size_t, size_t at) {
      const Byte x = input[at * S.channels + i % S.channels];
      sum += x, ++count, largest = std::max<int64_t>(largest, x);
    });
    const auto with_padding = [](const Walk& w) {
      return Walk{w.before + w.size + w.after, w.windows, w.taps, w.stride};
    };
    for_each_tap(with_padding(S.down), with_padding(S.across), i / S.channels,
                 [&](size_t, size_t) { ++counted; });
    if (S.kind == Pooling::average_with_padding)
      sum += (counted - count) * zero_point, count = counted;
    expected[i] = static_cast<Byte>(S.kind == Pooling::maximum
                                        ? largest
                                        : (2 * sum + (sum < 0 ? -count : count)) / (2 * count));
  }
  if (!gives_expected(S.down.size * S.across.size * S.channels, outputs, lead_bytes(S), 0,
                      [](const Byte* x, Byte* y, Byte*) { pool<S>(x, zero_point, y); }))
    report(name, 0);
}

/// A mean of a power of two of terms divides exactly, so it is one rescaling.
inline void check_mean(Report report) {
  constexpr size_t outer = 3, count = 32, width = 21;
  constexpr Quantization from{0.3F, -20}, to{0.11F, 9};
  for (size_t i = 0; i < outer * width; ++i) {
    int64_t sum = 0;
    for (size_t k = 0; k < count; ++k)
      sum += input[(i / width * count + k) * width + i % width] - from.zero_point;
    expected[i] = clamped(rescaled(sum, double{from.scale} / to.scale / count) + to.zero_point, {});
  }
  const MeanWords words = pack_mean(from, to, count);
  if (!gives_expected(
          outer * count * width, outer * width, 0, 0,
          [&](const Byte* x, Byte* y, Byte*) { mean<outer, count, width>(x, words.data(), y); }))
    report("a mean", 0);
}

/// Against the true softmax, which it rounds to the nearest step unless that is all but a tie.
inline void check_softmax(Report report) {
  for (size_t round = 0; round < 40; ++round) {
    Dice dice{static_cast<std::uint32_t>(round)};
    const size_t columns = round < 38 ? 1 + round % 13 : 5000;
    const Quantization from{dice.scale(round < 38 ? -8 : -12, round < 38 ? 6 : -9), 0};
    for (size_t i = 0; i < columns; ++i) input[i] = static_cast<Byte>(dice.between(-128, 127));
    softmax(input.data(), pack_softmax(from).data(), other.data(), 1, columns);
    double step = 1 - from.scale * 0x1p-30, powers[256] = {1}, sum = 0;  // (1 - x / n)^n.
    for (int i = 0; i < 30; ++i) step *= step;
    for (size_t i = 1; i < 256; ++i) powers[i] = powers[i - 1] * step;
    const Byte largest = *std::max_element(input.data(), input.data() + columns);
    for (size_t i = 0; i < columns; ++i) sum += powers[largest - input[i]];
    for (size_t i = 0; i < columns; ++i) {
      const double error =
          std::min(256 * powers[largest - input[i]] / sum, 255.0) - (other[i] + 128);
      if (error < -0.502 || error > 0.502) return report("softmax", round);
    }
  }
}

inline void check_conversions(Report report) {
  constexpr Quantization grid{0.5F, -3};
  constexpr std::array reals{0.25F, -0.25F, 0.24F, -0.24F, 0.75F,
                             -1.3F, 65.F,   1e30F, -62.8F, std::numeric_limits<float>::quiet_NaN()};
  constexpr std::array<Byte, reals.size()> steps{-2, -4, -3, -3, -1, -6, 127, 127, -128, -128};
  convert<reals.size()>(reals.data(), grid, other.data());
  if (!std::equal(steps.begin(), steps.end(), other.data())) report("quantising", 0);
  std::array<float, 70> back{};
  convert<back.size()>(input.data(), grid, back.data());
  for (size_t i = 0; i < 256; ++i) weights[i] = static_cast<Byte>(127 - static_cast<int>(i));
  look_up(input.data(), weights.data(), other.data(), back.size());
  for (size_t i = 0; i < back.size(); ++i) {
    if (2 * back[i] != static_cast<float>(input[i] + 3)) report("dequantising", i);
    if (other[i] != -1 - input[i]) report("a table", i);
  }
}

inline void check_all(Report report) {
  check_filters(report);
  check_forms(report);
  check_arithmetic(report);
  check_pooling<PoolShape{walk(9, 2, 2), walk(8, 3, 2), 19}>(report, "max pooling");
  check_pooling<PoolShape{walk(9, 3, 1, 2, 2, 2), walk(7, 3, 1, 1, 1), 19}>(report,
                                                                            "padded max pooling");
  check_pooling<PoolShape{walk(7, 3, 1, 1, 1), walk(6, 4, 1, 1, 2), 19, Pooling::average}>(
      report, "average pooling");
  check_pooling<PoolShape{
      {8, 5, 3, 2, 1, 1, 1}, walk(6, 2, 1, 1, 1), 19, Pooling::average_with_padding}>(
      report, "average pooling that counts the padding");
  check_mean(report);
  check_softmax(report);
  check_conversions(report);
}

}  // namespace int8_checks
