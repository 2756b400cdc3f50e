// From an int8 model's numbers to the words and floats that one target runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tautnn/engines/int8/pack.hpp"
#include "tautnn/int8/numbers.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

struct Packed {
  std::vector<Word> words;
  std::vector<float> floats;
  /// The numbers of the filters that have the general form.
  std::vector<std::size_t> general{};
};

/// The words of a task that is no filter. `x` and `other` are its operands' Quantizations.
inline std::vector<Word> pack_shared(const Task& task, const OpInfo& info, const TaskNumbers& own,
                                     Quantization x, Quantization other) {
  const auto listed = [](const auto& words) {
    return std::vector<Word>(words.begin(), words.end());
  };
  if (task.job == Job::arithmetic) {
    const Clamp bounds = clamp_on(own.result, task.low, task.high);
    return listed(info.type == OpType::multiply
                      ? pack_multiply(x, other, own.result, bounds)
                      : pack_add(x, other, own.result, bounds, info.type == OpType::subtract));
  }
  if (task.job == Job::mean) return listed(pack_mean(x, own.result, task.blocks.count));
  if (task.job == Job::softmax) return listed(pack_softmax(x));
  if (task.job == Job::pool) return {x.zero_point};
  if (task.job == Job::move && info.fills) {
    const double largest = math::largest<float>;
    return {to_int8(static_cast<float>(std::clamp(info.number, -largest, largest)), x)};
  }
  std::vector<Word> words(words_for(own.bytes.size()));
  for (std::size_t i = 0; i < own.bytes.size(); ++i)
    words[i / 4] |= (own.bytes[i] & 0xFF) << i % 4 * 8;
  return words;
}

/// With `any_form`, the words say which form each filter has. Otherwise `general` does.
inline Packed pack_tasks(const Outline& outline, const Numbers& numbers, Int8Target target,
                         bool any_form) {
  const auto start_of = [&](std::size_t t) {
    return filter_start(outline.tasks, outline.numbered, outline.shared_words, target, t);
  };
  Packed block{std::vector<Word>(start_of(none)), numbers.floats};
  for (const std::size_t t : outline.numbered) {
    const Task& task = outline.tasks[t];
    const OpInfo& info = outline.op_infos[task.step];
    const TaskNumbers& own = numbers.tasks[t];
    if (task.quantization != none) {
      block.floats[task.quantization] = own.result.scale;
      block.floats[task.quantization + 1] = static_cast<float>(own.result.zero_point);
    }
    if (task.gives_floats) continue;
    const Quantization x = numbers.tasks[task.operands[0]].result;
    if (task.job != Job::filter) {
      std::ranges::copy(pack_shared(task, info, own, x, numbers.tasks[task.operands[1]].result),
                        block.words.data() + task.words);
      continue;
    }
    const FilterNumbers given{own.bytes,
                              own.scales,
                              own.bias,
                              x,
                              own.result,
                              clamp_on(own.result, task.low, task.high),
                              info.type == OpType::linear};
    const Form form = any_form ? Form::either : best_form(target, task.shape, given);
    if (form == Form::general) block.general.push_back(task.number);
    pack_filter(target, form, task.shape, given, block.words.data() + start_of(t));
  }
  return block;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
