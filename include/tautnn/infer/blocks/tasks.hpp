// The tasks of a block plan. Each runs a block of some registers of steps, or a single step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/engines/kernels/blocks/kernel.hpp"
#include "tautnn/infer/blocks/terms.hpp"
#include "tautnn/infer/execute.hpp"
#include "tautnn/infer/samples.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A kernel, whose type like tasks share, and this task's own offsets.
template <class Net, class T, std::size_t Task>
class KernelTask {
  static constexpr std::size_t head = block_plan<Net>.order[block_plan<Net>.tasks[Task].first],
                               term_count = terms_of<Net, Task>.size;
  static constexpr BlockNode node = block_plan<Net>.nodes[head];
  static constexpr Filter filter = node.part == Part::filter ? node.filter : Filter{};
  using Sums = kernels::blocks::Filter<T, filter.in, plan<Net>.steps[head].size, filter.taps,
                                       filter.has_bias>;
  using Kernel = kernels::blocks::Kernel<Sums, decltype(formula_of<Net, Task>(
                                                   std::make_index_sequence<term_count>{}))>;

  static constexpr std::size_t offset_of(std::size_t value, bool in_block) {
    const bool has_rows = in_block && plan<Net>.steps[value].batched;
    return has_rows ? block_plan<Net>.nodes[value].rows
                    : block_plan<Net>.schedule.nodes[value].offset;
  }

  static constexpr auto places(bool in_block) {
    kernels::blocks::Places<T, term_count> all;
    if constexpr (filter.taps > 0) {
      const std::size_t tensor = Terms<Net>::first_tensor(head);
      all.filter = {.input = offset_of(block_plan<Net>.schedule.nodes[head].operands[0], in_block),
                    .weight = layout<Net>.tensors[tensor].offset,
                    .bias = filter.has_bias ? layout<Net>.tensors[tensor + 1].offset : 0,
                    .gap = filter.gap,
                    .ring = node.ring};
    }
    for (std::size_t n = 0; n < term_count; ++n) {
      const Term& term = terms_of<Net, Task>.all[n];
      if (term.kind == Term::Kind::weight)
        all.arguments[n].offset = layout<Net>.tensors[term.source].offset;
      else if (term.kind == Term::Kind::number)
        all.arguments[n].number = constant_as<T>(plan<Net>.steps[term.source].constant);
      else
        all.arguments[n].offset = offset_of(term.source, in_block);
    }
    return all;
  }

  static constexpr auto block_places = places(true), step_places = places(false);

  static TAUTNN_INLINE std::size_t slot([[maybe_unused]] std::uint64_t position) {
    constexpr std::size_t length = node.ring.length;
    if constexpr (length > 0) return static_cast<std::size_t>(position % length);
    return 0;
  }

 public:
  template <std::size_t Registers>
  static TAUTNN_INLINE void block(const T* weights, T* memory, std::uint64_t position,
                                  std::size_t) {
    constexpr std::size_t each = std::min(Registers, Kernel::most_registers),
                          lanes = math::lane_count<kernels::blocks::Vector<T>>;
    for (std::size_t first = 0; first < Registers * lanes; first += each * lanes)
      Kernel::template block<each>(block_places, weights, memory, slot(position + first), first);
  }

  static TAUTNN_INLINE void step(const T* weights, T* memory, std::uint64_t position) {
    Kernel::step(step_places, weights, memory, slot(position));
  }
};

/// Value `I` in a stream's memory. Outside the kernels, each step's channels lie side by side.
template <class Net, class T, std::size_t I>
struct BlockValue {
  static constexpr std::size_t size = plan<Net>.steps[I].size, rows = block_plan<Net>.nodes[I].rows,
                               single = block_plan<Net>.schedule.nodes[I].offset,
                               pitch = kernels::blocks::most_steps,
                               most = 4 * kernels::native_lanes<T>;

  static TAUTNN_INLINE void set_step(T* memory, std::size_t t, const T* x) {
    for (std::size_t c = 0; c < size; ++c) memory[rows + c * pitch + t] = x[c];
  }

  static TAUTNN_INLINE void get_step(const T* memory, std::size_t t, T* y) {
    for (std::size_t c = 0; c < size; ++c) y[c] = memory[rows + c * pitch + t];
  }

  static TAUTNN_INLINE void set_block(T* memory, const T* x, std::size_t steps) {
    if constexpr (size == 1) {
      copy(x, steps, memory + rows);
    } else if (steps == most) {
      kernels::transpose<most, size, size, pitch>(x, memory + rows);
    } else {
      for (std::size_t t = 0; t < steps; ++t) set_step(memory, t, x + t * size);
    }
  }

  static TAUTNN_INLINE void get_block(const T* memory, T* y, std::size_t steps) {
    if constexpr (size == 1) {
      copy(memory + rows, steps, y);
    } else if (steps == most) {
      kernels::transpose<size, most, pitch, size>(memory + rows, y);
    } else {
      for (std::size_t t = 0; t < steps; ++t) get_step(memory, t, y + t * size);
    }
  }

 private:
  static TAUTNN_INLINE void copy(const T* from, std::size_t count, T* to) {
    kernels::Engine<>::map(
        ops::assignment(ops::matrix(to, count, Index<1>{}), ops::matrix(from, count, Index<1>{})));
  }
};

/// Step `I`, which has no kernel of blocks, on one step of the signal at a time.
template <class Net, class T, std::size_t I, class = InputNumbers<Net>, class = OutputNumbers<Net>>
struct StepwiseTask;

template <class Net, std::size_t J>
inline constexpr std::size_t output_value = [] {
  std::size_t i = 0;
  while (block_plan<Net>.schedule.nodes[i].output != J) ++i;
  return i;
}();

template <class Net, class T, std::size_t I, std::size_t... K, std::size_t... J>
struct StepwiseTask<Net, T, I, std::index_sequence<K...>, std::index_sequence<J...>> {
  TAUTNN_ONE_COPY TAUTNN_FLATTEN static void step(const T* weights, T* memory,
                                                  std::uint64_t position) noexcept {
    const SampleAddresses<Net, T> sample{
        {memory + BlockValue<Net, T, K>::single...},
        {memory + BlockValue<Net, T, output_value<Net, J>>::single...}};
    const auto frame = sample.frame(WholeWeights<Net, const T*>{weights}, memory, memory,
                                    static_cast<std::size_t>(position));
    run_task<Net, InBlocks, Cpu::Engine, I>(frame);
  }

  template <std::size_t>
  static void block(const T* weights, T* memory, std::uint64_t position, std::size_t steps) {
    using Result = BlockValue<Net, T, I>;
    if constexpr (!plan<Net>.steps[I].batched) return step(weights, memory, position);
    for (std::size_t t = 0; t < steps; ++t) {
      unroll<plan<Net>.steps[I].operand_count>([&](auto k) TAUTNN_LAMBDA {
        constexpr std::size_t value = block_plan<Net>.schedule.nodes[I].operands[k];
        using Operand = BlockValue<Net, T, value>;
        if constexpr (plan<Net>.steps[value].batched)
          Operand::get_step(memory, t, memory + Operand::single);
      });
      step(weights, memory, position + t);
      Result::set_step(memory, t, memory + Result::single);
    }
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
