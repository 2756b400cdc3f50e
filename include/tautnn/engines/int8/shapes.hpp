// The sizes of an int8 filter, which is a Linear or a convolution, and the order of its weights.
//
// The orders are a stored format: exported headers hold weights in them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/support/portability.hpp"
#include "tautnn/support/rounding.hpp"

namespace tautnn {

/// The processors whose kernels an order of int8 weights suits. `cortex_m4` also serves the M7, the
/// M33, and any processor that has no kernels of its own. Any processor runs any order.
enum class Int8Target : std::uint8_t { every, cortex_m4, cortex_m55, neon, x86 };

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

inline constexpr auto native_target = static_cast<Int8Target>(TAUTNN_INT8_TARGET);

/// How windows slide along one axis.
struct Walk {
  std::size_t size = 1, windows = 1, taps = 1, stride = 1, dilation = 1, before = 0, after = 0;

  TAUTNN_INLINE constexpr std::size_t reach() const { return (taps - 1) * dilation + 1; }
  /// The positions that `count` neighbouring windows span, with padding.
  TAUTNN_INLINE constexpr std::size_t span(std::size_t count) const {
    return (count - 1) * stride + reach();
  }
  constexpr bool is_padded() const { return before > 0 || span(windows) > size; }
  constexpr bool is_pointwise() const { return taps == 1 && windows == size && !is_padded(); }
  constexpr bool is_absent() const { return size == 1 && is_pointwise(); }
};

/// A Linear over `R` rows has `across = {R, R}`. Values have their channels last.
struct FilterShape {
  Walk down{}, across{};
  std::size_t inputs = 1, outputs = 1, groups = 1;
  /// Promises that no result is below the zero point, as after a ReLU.
  bool rectified = false;

  constexpr std::size_t pixels() const { return down.windows * across.windows; }
  constexpr bool is_depthwise() const { return groups > 1 && groups == inputs; }
  /// The weights of one output.
  constexpr std::size_t depth() const { return down.taps * across.taps * inputs / groups; }

  /// The same filter with its lines as short as can be, since kernels hold whole lines.
  constexpr FilterShape upright() const {
    FilterShape same = *this;
    if (down.is_pointwise() && across.is_pointwise())
      same.down = {pixels(), pixels()};
    else if (down.is_absent())
      same.down = across;
    else
      return same;
    same.across = {};
    return same;
  }
};

/// The inputs of a window lie in `down * across` runs of `length` neighbours.
struct Runs {
  std::size_t down, across, length;

  constexpr explicit Runs(const FilterShape& shape)
      : down(shape.down.taps), across(shape.across.taps), length(shape.inputs / shape.groups) {
    if (shape.groups > 1 || (across > 1 && shape.across.dilation > 1)) return;
    length *= across;
    across = 1;
    if (!shape.across.is_absent() || shape.down.dilation > 1) return;
    length *= down;
    down = 1;
  }

  TAUTNN_INLINE constexpr std::size_t count() const { return down * across; }
};

/// After its weights, a block has four words for each output. In the general form, the last two
/// are the zero point and the exponent.
enum Field : std::uint8_t { bias_field, fraction_field, offset_field, shift_field, field_count };

/// The weights come in blocks of `lanes` outputs. A block is `steps` steps of `depth` weights for
/// each output, and then each field for all its outputs. Zeros fill whatever is ragged.
///
/// A step of a dense filter takes neighbours in a run. One of a depthwise filter takes a column of
/// the window, and the steps go across the window before they go down.
struct WeightOrder {
  std::size_t lanes = 1, depth = 4, steps = 0, blocks = 0;
  /// The weights that stand for one run of a dense filter.
  std::size_t run = 0;
  /// Whether each halfword of a dense filter holds the weights of two outputs.
  bool is_paired = false;
  /// What the kernel adds to each input, to make it unsigned.
  std::int32_t input_offset = 0;

  /// `shape` is upright.
  constexpr WeightOrder(Int8Target target, const FilterShape& shape) {
    const bool is_depthwise = shape.is_depthwise();
    const std::size_t groups = is_depthwise ? 1 : shape.groups, outputs = shape.outputs / groups;
    if (target == Int8Target::cortex_m4) {
      is_paired = !is_depthwise;
      // With too few pixels for a tile, more outputs share each load of an input.
      if (is_paired) lanes = shape.pixels() >= 4 ? 2 : 8;
      while (round_up(outputs, is_paired ? 2 : 1) % lanes != 0) lanes -= 2;
    } else if (target == Int8Target::cortex_m55) {
      lanes = 4;
      depth = is_depthwise ? 1 : 16;
    } else {
      lanes = target == Int8Target::neon ? 4 : outputs <= 8 ? 8 : 16;
      if (target == Int8Target::x86) input_offset = 128;
    }
    blocks = groups * divide_up(outputs, lanes);
    const Runs runs{shape};
    run = round_up(runs.length, 4);
    steps = is_depthwise ? divide_up(shape.down.taps, depth) * shape.across.taps
                         : divide_up(runs.count() * run, depth);
    if (steps == runs.count() * divide_up(run, depth)) run = round_up(run, depth);
  }

  /// Whether a step takes inputs of several runs, so that a kernel must gather them.
  constexpr bool crosses_runs() const { return run % depth != 0; }

  TAUTNN_INLINE constexpr std::size_t weight_bytes() const { return steps * depth * lanes; }
  TAUTNN_INLINE constexpr std::size_t block_bytes() const {
    return weight_bytes() + lanes * field_count * 4;
  }
  /// Where a last word follows, with what belongs to the whole filter.
  TAUTNN_INLINE constexpr std::size_t all_bytes() const { return blocks * block_bytes(); }

  /// Where weight `k` of a step lies in that step, for output `lane`.
  TAUTNN_INLINE constexpr std::size_t byte_of(std::size_t lane, std::size_t k) const {
    return is_paired ? lane / 2 * 8 + k % 2 * 4 + k / 2 * 2 + lane % 2 : lane * depth + k;
  }

  /// Where the first weight of an output lies, and a field of it.
  TAUTNN_INLINE constexpr std::size_t weights_of(std::size_t output) const {
    return output / lanes * block_bytes() + byte_of(output % lanes, 0);
  }
  TAUTNN_INLINE constexpr std::size_t field_of(std::size_t output, std::size_t field) const {
    return output / lanes * block_bytes() + weight_bytes() + (field * lanes + output % lanes) * 4;
  }
};

/// The bytes of a filter's last word.
enum Setting : std::uint8_t { zero_setting, low_setting, high_setting, general_setting };

constexpr std::size_t packed_words(Int8Target target, const FilterShape& shape) {
  return WeightOrder{target, shape.upright()}.all_bytes() / 4 + 1;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
