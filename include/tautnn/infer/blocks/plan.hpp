// How a stream runs whole blocks: which steps share a kernel, and where their values lie.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/engines/kernels/blocks/ring.hpp"
#include "tautnn/graph/schedule.hpp"
#include "tautnn/ops/causal_convolution.hpp"
#include "tautnn/ops/linear.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A layer in which each output is a weighted sum of all `in` channels, at `taps` steps that lie
/// `gap` apart. Any other has no taps.
struct Filter {
  std::size_t in = 0, out = 0, taps = 0, gap = 0;
  bool has_bias = false;
};

template <class L>
inline constexpr Filter filter_of{};

template <std::size_t In, std::size_t Out, class... Options>
inline constexpr Filter filter_of<Linear<In, Out, Options...>>{In, Out, 1, 0,
                                                               WeightAndBias<Options...>::has_bias};

template <std::size_t In, std::size_t Out, std::size_t Size, class... Options>
  requires(CausalConv1d<In, Out, Size, Options...>::Math::groups == 1)
inline constexpr Filter filter_of<CausalConv1d<In, Out, Size, Options...>>{
    In, Out, Size, CausalConv1d<In, Out, Size, Options...>::dilation,
    WeightAndBias<Options...>::has_bias};

/// How a step takes part in a block.
enum class Part : std::uint8_t {
  /// It does not run.
  idle,
  /// It starts a kernel.
  filter,
  /// A filter of a single number, which joins the kernel of its reader.
  scaling,
  /// A map or a BatchNorm, which joins the kernel before it if it can.
  term,
  /// Some channels of its operand, which are read where they lie.
  slice,
  /// Any other op. It runs a step at a time, as it does without blocks.
  stepwise,
};

struct BlockNode {
  Part part = Part::idle;
  Filter filter{};
  /// The value whose memory this lies in, from channel `first` on.
  std::size_t owner = 0, first = 0;
  std::size_t task = none;
  /// The last other task that reads it, or 0 if it need not be stored.
  std::size_t last_reader = 0;
  /// Whether that task reads other channels of it than the one that it is writing.
  bool is_read_across = false, is_overwritten = false;
  /// Where its rows lie in a block. The Schedule has its place in a single step.
  std::size_t rows = 0;
  kernels::blocks::Ring ring{};
};

/// A kernel, or one stepwise op: `count` steps of the plan's `order`, from `first` on.
struct BlockTask {
  std::size_t first = 0, count = 0;
};

/// A stream's memory holds the values of a single step, then those of a block, then its state.
template <std::size_t Steps>
struct BlockPlan {
  Schedule<Steps> schedule{};
  BlockNode nodes[Steps] = {};
  BlockTask tasks[Steps] = {};
  std::size_t order[Steps] = {};
  std::size_t task_count = 0, state = 0, size = 0;
};

template <std::size_t Steps>
class BlockPlanner {
 public:
  constexpr BlockPlanner(const Step* steps, const Filter* filters, std::size_t outputs)
      : steps_(steps) {
    std::size_t sources[Steps] = {};
    skip_idle_steps({steps, &plan_.schedule.nodes[0], Steps, false}, true, outputs, &sources[0]);
    for (std::size_t i = 0; i < Steps; ++i) {
      plan_.nodes[i] = {.part = part_of(i, filters[i]), .filter = filters[i], .owner = i};
      if (plan_.nodes[i].part != Part::slice) continue;
      const BlockNode& whole = plan_.nodes[node(i).operands[0]];
      plan_.nodes[i].owner = whole.owner;
      plan_.nodes[i].first = whole.first + steps[i].slicing.first;
    }
    for (std::size_t i = 0; i < Steps; ++i) {
      if (plan_.nodes[i].part != Part::scaling || node(i).output != none) give_task(i);
    }
    find_last_readers();
    place_values();
    place_state();
  }

  constexpr const BlockPlan<Steps>& plan() const { return plan_; }

 private:
  constexpr Node& node(std::size_t i) { return plan_.schedule.nodes[i]; }
  constexpr BlockNode& owner_of(std::size_t i) { return plan_.nodes[plan_.nodes[i].owner]; }

  constexpr Part part_of(std::size_t i, const Filter& filter) {
    const Step& step = steps_[i];
    if (!node(i).live || !step.computes()) return Part::idle;
    if (!step.batched) return Part::stepwise;
    if (filter.taps > 0 && filter.out == step.size)
      return filter.taps * filter.in == 1 ? Part::scaling : Part::filter;
    if (step.slicing.stride == steps_[node(i).operands[0]].size) return Part::slice;
    if (step.map_in_inference && step.columns == step.size) return Part::term;
    if (step.kind != Kind::map || step.map.result != Spans::all) return Part::stepwise;
    for (std::size_t k = 0; k < step.operand_count; ++k) {
      const std::size_t size = steps_[node(i).operands[k]].size;
      if (size > 1 && size != step.size) return Part::stepwise;
    }
    return Part::term;
  }

  /// A kernel works on a few channels at a time, so it cannot read other channels of its own
  /// values.
  constexpr bool joins_last_task(std::size_t i) {
    const Part part = plan_.nodes[i].part;
    if (plan_.task_count == 0 || (part != Part::term && part != Part::scaling)) return false;
    const BlockTask& last = plan_.tasks[plan_.task_count - 1];
    const std::size_t first = plan_.order[last.first];
    if (plan_.nodes[first].part == Part::stepwise || last.count == max_fused_maps) return false;
    for (std::size_t k = 0; k < steps_[i].operand_count; ++k) {
      const std::size_t value = node(i).operands[k];
      if (plan_.nodes[value].part == Part::slice && owner_of(value).task == plan_.task_count - 1)
        return false;
    }
    return steps_[first].size == steps_[i].size;
  }

  constexpr void give_task(std::size_t i) {
    BlockNode& block = plan_.nodes[i];
    if (block.part == Part::idle || block.task != none) return;
    for (std::size_t k = 0; k < steps_[i].operand_count; ++k) give_task(node(i).operands[k]);
    if (block.part == Part::slice) return;
    if (!joins_last_task(i)) plan_.tasks[plan_.task_count++].first = ordered_;
    block.task = plan_.task_count - 1;
    ++plan_.tasks[block.task].count;
    plan_.order[ordered_++] = i;
    node(i).task = node(i).writes = i;
    node(i).columns = steps_[i].columns;
  }

  constexpr void find_last_readers() {
    for (std::size_t n = 0; n < ordered_; ++n) {
      const std::size_t i = plan_.order[n], task = plan_.nodes[i].task;
      for (std::size_t k = 0; k < steps_[i].operand_count; ++k) {
        const std::size_t value = node(i).operands[k];
        BlockNode& read = owner_of(value);
        if (read.task == task) continue;
        if (std::exchange(read.last_reader, task) != task) read.is_read_across = false;
        read.is_read_across |= plan_.nodes[i].part != Part::term || read.owner != value ||
                               steps_[value].size != steps_[i].size;
      }
    }
    for (std::size_t i = 0; i < Steps; ++i) {
      if (node(i).output != none) owner_of(i).last_reader = plan_.task_count;
    }
  }

  /// An operand that dies where value `i` is stored, and lends it its memory, or `none`.
  constexpr std::size_t overwritten_by(std::size_t i) {
    for (std::size_t k = 0; k < steps_[i].operand_count; ++k) {
      const std::size_t value = node(i).operands[k];
      const BlockNode& read = plan_.nodes[value];
      const bool dies = read.owner == value && read.task != plan_.nodes[i].task &&
                        read.last_reader == plan_.nodes[i].task;
      if (dies && steps_[value].batched && !read.is_read_across && !read.is_overwritten)
        return value;
    }
    return none;
  }

  /// In a single step, each value is padded to whole registers.
  constexpr void place_values() {
    constexpr std::size_t lanes = kernels::blocks::most_lanes;
    Arena<Steps + 1> single, block;
    // For each task a list of the values that it is the last to read, linked through `next`.
    std::size_t first[Steps + 1] = {}, next[Steps] = {};
    const auto take = [&](std::size_t i) {
      if (const std::size_t old = overwritten_by(i); old != none) {
        plan_.nodes[old].is_overwritten = true;
        node(i).offset = node(old).offset;
        plan_.nodes[i].rows = plan_.nodes[old].rows;
      } else {
        node(i).offset = single.take(round_up(steps_[i].size, lanes));
        plan_.nodes[i].rows = block.take(steps_[i].batched ? steps_[i].size : 0);
      }
      next[i] = std::exchange(first[plan_.nodes[i].last_reader], i + 1);
    };
    for (std::size_t i = 0; i < Steps && steps_[i].kind == Kind::input; ++i) take(i);
    for (std::size_t task = 0; task < plan_.task_count; ++task) {
      for (std::size_t n = 0; n < plan_.tasks[task].count; ++n) {
        const std::size_t i = plan_.order[plan_.tasks[task].first + n];
        if (plan_.nodes[i].last_reader != 0) take(i);
        if (plan_.nodes[i].part != Part::stepwise) continue;
        const Extent size = steps_[i].temporary;
        const std::size_t per_sample = round_up(size.per_sample, lanes);
        const std::size_t start = single.use_briefly(per_sample + size.per_batch);
        node(i).temporary = {start, start + per_sample};
      }
      for (std::size_t entry = first[task]; entry != 0; entry = next[entry - 1]) {
        if (plan_.nodes[entry - 1].is_overwritten) continue;
        single.give_back(node(entry - 1).offset);
        block.give_back(plan_.nodes[entry - 1].rows);
      }
    }
    // A slice's last register may end past its owner's.
    const std::size_t rows = round_up(single.peak(), lanes) + lanes;
    for (std::size_t i = Steps; i-- > 0;) {
      BlockNode& value = plan_.nodes[i];
      node(i).offset = node(value.owner).offset + value.first;
      value.rows = rows + (owner_of(i).rows + value.first) * kernels::blocks::most_steps;
    }
    plan_.state = rows + block.peak() * kernels::blocks::most_steps;
  }

  constexpr void place_state() {
    plan_.size = plan_.state;
    for (std::size_t i = 0; i < Steps; ++i) {
      BlockNode& block = plan_.nodes[i];
      if (block.part == Part::filter && block.filter.taps > 1) {
        block.ring = block.ring.after(plan_.size, (block.filter.taps - 1) * block.filter.gap);
        plan_.size = block.ring.offset + block.filter.in * block.ring.stride();
      } else if (block.part == Part::stepwise) {
        node(i).carried = plan_.size;
        plan_.size += round_up(steps_[i].carried, kernels::blocks::most_lanes);
      }
    }
  }

  const Step* steps_;
  BlockPlan<Steps> plan_{};
  std::size_t ordered_ = 0;
};

template <class Net>
inline constexpr auto filters = []<std::size_t... I>(std::index_sequence<I...>) {
  return std::array{filter_of<typename CallAt<Net, I>::Layer>...};
}(std::make_index_sequence<plan<Net>.size>{});

/// Blocks pay where there is a convolution, and filters do most of the work. A recurrent layer
/// gains nothing from them, and without SIMD they would only cost memory.
template <class Net>
inline constexpr bool runs_in_blocks = [] {
  if constexpr (TAUTNN_HAS_SIMD && is_sound<Net>) {
    std::size_t filtered = 0, all = 0;
    bool convolves = false;
    for (std::size_t i = 0; i < plan<Net>.size; ++i) {
      const Step& step = plan<Net>.steps[i];
      const Filter filter = filters<Net>[i];
      if (!step.live || !step.computes()) continue;
      all += step.multiply_adds;
      filtered += filter.out == step.size ? step.multiply_adds : 0;
      convolves = convolves || filter.taps > 1;
    }
    return convolves && 2 * filtered >= all;
  }
  return false;
}();

template <class Net>
inline constexpr auto block_plan =
    BlockPlanner<plan<Net>.size>{plan<Net>.steps.data(), filters<Net>.data(), output_count<Net>}
        .plan();

/// The mode in which the stepwise ops of a block find their values.
struct InBlocks : Streaming {};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::detail {

template <class Net>
inline constexpr auto schedule<Net, InBlocks> = block_plan<Net>.schedule;

}  // namespace tautnn::detail
