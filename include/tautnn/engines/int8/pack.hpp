// Puts a filter's weights in a target's order, with all that can be worked out before it runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tautnn/engines/int8/numbers.hpp"
#include "tautnn/engines/int8/shapes.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// A filter as TFLite stores it.
struct FilterNumbers {
  /// [outputs][down][across][inputs of a group].
  std::span<const Byte> weights{};
  /// One, or one for each output.
  std::span<const float> scales{};
  /// One for each output, or none.
  std::span<const Word> bias{};
  Quantization input{}, output{};
  Clamp clamp{};
  bool is_linear = false;
};

/// One output of a filter.
class PackedOutput {
 public:
  /// One that is not there, which fills a block.
  PackedOutput() = default;

  PackedOutput(const FilterShape& shape, const FilterNumbers& numbers, std::size_t output)
      : weights_(numbers.weights.subspan(output * shape.depth(), shape.depth())),
        bias_(numbers.bias.empty() ? 0 : numbers.bias[output]),
        zero_point_(numbers.output.zero_point) {
    const bool has_one_scale = numbers.scales.size() == 1;
    const double product = double{numbers.input.scale} * numbers.scales[has_one_scale ? 0 : output];
    // -ffast-math must neither drop TFLite's rounding to float, nor divide through a reciprocal.
    const volatile auto rounded = static_cast<float>(std::min(product, 0x1p127));
    const volatile double divisor = numbers.output.scale;
    multiplier_ =
        multiplier_for((numbers.is_linear && has_one_scale ? rounded : product) / divisor);

    for (const Byte weight : weights_) {
      total_ += weight;
      swing_ += std::int64_t{128} * (weight < 0 ? -weight : weight);
    }
    bias_ -= total_ * numbers.input.zero_point;
    fold_if_constant(numbers.clamp);
  }

  Word weight(std::size_t k) const { return k < weights_.size() ? weights_[k] : 0; }

  bool is_quick() const { return has_quick_shift(multiplier_) && largest_sum() < 1 << 30; }

  /// Whether its sums fit above those of `low`, where the weights of both share halfwords.
  bool mixes_with(const PackedOutput& low) const {
    for (std::size_t k = 0; k < weights_.size(); ++k) {
      if (weight(k) == -128 && low.weight(k) < 0) return false;
    }
    return swing_ < 1 << 23;
  }

  Word field(std::size_t which, bool is_general, Word input_offset) const {
    if (which == bias_field) return static_cast<Word>(bias_ - total_ * input_offset);
    if (which == fraction_field) return multiplier_.fraction;
    if (is_general) return which == offset_field ? zero_point_ : multiplier_.exponent;
    const Word shift = -multiplier_.exponent;
    return which == offset_field ? quick_offset(zero_point_, shift) : shift;
  }

 private:
  std::int64_t largest_sum() const { return (bias_ < 0 ? -bias_ : bias_) + swing_; }

  /// A converter gives a dead channel a tiny scale and a huge bias, which no quick form takes.
  void fold_if_constant(Clamp clamp) {
    if (largest_sum() >= std::int64_t{1} << (31 - std::max<Word>(multiplier_.exponent, 0))) return;
    const auto result = [&](std::int64_t sum) {
      return clamp(std::int64_t{multiplier_(static_cast<Word>(sum))} + zero_point_);
    };
    const Byte least = result(bias_ - swing_);
    if (least != result(bias_ + swing_)) return;
    *this = {};
    zero_point_ = Word{least};
  }

  std::span<const Byte> weights_{};
  /// The bias takes in the input's zero point. The inputs move a sum by at most `swing_` from it.
  std::int64_t bias_ = 0, total_ = 0, swing_ = 0;
  Word zero_point_ = 0;
  Multiplier multiplier_{0, -1};
};

/// Calls `visit(place, output, before)` for each lane of each block. `before` is the last lane's.
template <class Visit>
void for_each_lane(const WeightOrder& order, const FilterShape& shape, const FilterNumbers& numbers,
                   const Visit& visit) {
  const std::size_t outputs = shape.outputs / (shape.is_depthwise() ? 1 : shape.groups);
  const std::size_t room = round_up(outputs, order.lanes);
  PackedOutput before;
  for (std::size_t place = 0; place < order.blocks * order.lanes; ++place) {
    const PackedOutput output =
        place % room < outputs ? PackedOutput{shape, numbers, place / room * outputs + place % room}
                               : PackedOutput{};
    visit(place, output, before);
    before = output;
  }
}

/// `quick` if that gives the right bits for all inputs, and otherwise `general`.
inline Form best_form(Int8Target target, const FilterShape& shape, const FilterNumbers& numbers) {
  const WeightOrder order{target, shape.upright()};
  bool is_quick = true;
  for_each_lane(order, shape, numbers,
                [&](std::size_t place, const PackedOutput& output, const PackedOutput& before) {
                  const bool is_high = order.is_paired && place % 2 == 1;
                  is_quick &= output.is_quick() && (!is_high || output.mixes_with(before));
                });
  return is_quick ? Form::quick : Form::general;
}

/// Which of an output's weights is number `k` of a step. Filling gets a number past the last.
inline std::size_t weight_number(const WeightOrder& order, const FilterShape& shape,
                                 std::size_t step, std::size_t k) {
  const std::size_t across = shape.across.taps;
  if (shape.is_depthwise()) return (step / across * order.depth + k) * across + step % across;
  const std::size_t length = Runs{shape}.length, place = step * order.depth + k;
  return place % order.run < length ? place / order.run * length + place % order.run
                                    : shape.depth();
}

/// Fills `packed_words` words. `form` may be `quick` only if `best_form` is.
inline void pack_filter(Int8Target target, Form form, const FilterShape& given,
                        const FilterNumbers& numbers, Word* words) {
  const FilterShape shape = given.upright();
  const WeightOrder order{target, shape};
  const bool is_general =
      (form == Form::either ? best_form(target, shape, numbers) : form) == Form::general;
  std::fill_n(words, packed_words(target, shape), 0);
  const auto put = [&](std::size_t byte, Word value) {
    words[byte / 4] |= (value & 0xFF) << byte % 4 * 8;
  };

  for_each_lane(order, shape, numbers,
                [&](std::size_t place, const PackedOutput& output, const PackedOutput& before) {
                  // In the quick form a halfword is the number low + 256 * high, so a negative low
                  // borrows.
                  const bool lends = form == Form::quick && order.is_paired && place % 2 == 1;
                  for (std::size_t step = 0; step < order.steps; ++step) {
                    const std::size_t first =
                        order.weights_of(place) + step * order.depth * order.lanes;
                    for (std::size_t k = 0; k < order.depth; ++k) {
                      const std::size_t number = weight_number(order, shape, step, k);
                      put(first + order.byte_of(0, k),
                          output.weight(number) - (lends && before.weight(number) < 0));
                    }
                  }
                  for (std::size_t field = 0; field < field_count; ++field)
                    words[order.field_of(place, field) / 4] =
                        output.field(field, is_general, order.input_offset);
                });
  put(order.all_bytes() + zero_setting, numbers.input.zero_point);
  put(order.all_bytes() + low_setting, numbers.clamp.low);
  put(order.all_bytes() + high_setting, numbers.clamp.high);
  put(order.all_bytes() + general_setting, is_general);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
