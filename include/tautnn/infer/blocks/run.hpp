// Running a block plan over a signal.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/infer/blocks/terms.hpp"
#include "tautnn/infer/execute.hpp"
#include "tautnn/infer/samples.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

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

template <class Net, class T, class = InputNumbers<Net>, class = OutputNumbers<Net>>
class BlockRunner;

template <class Net, class T, std::size_t... K, std::size_t... J>
class BlockRunner<Net, T, std::index_sequence<K...>, std::index_sequence<J...>> {
 public:
  /// All of a block is read before any of it is written, so an output may be an input.
  static void run(const T* weights, T* memory, std::uint64_t position,
                  SampleAddresses<Net, T> signal, std::size_t steps) noexcept {
    for (std::size_t done = 0; done < steps;) {
      const std::size_t rest = steps - done;
      const auto now = signal.of_sample(done);
      if (rest <= few) {
        step(weights, memory, position + done++, now);
      } else if (rest <= lanes) {
        done += block<1>(weights, memory, position + done, now, rest);
      } else if (rest <= 3 * lanes) {
        done += block<2>(weights, memory, position + done, now, rest);
      } else {
        done += block<4>(weights, memory, position + done, now, rest);
      }
    }
  }

 private:
  template <std::size_t N, std::size_t I = block_plan<Net>.order[block_plan<Net>.tasks[N].first]>
  using TaskAt = std::conditional_t<block_plan<Net>.nodes[I].part == Part::stepwise,
                                    StepwiseTask<Net, T, I>, KernelTask<Net, T, N>>;
  template <std::size_t N>
  using Input = BlockValue<Net, T, N>;
  template <std::size_t N>
  using Output = BlockValue<Net, T, output_value<Net, N>>;

  static constexpr std::size_t lanes = math::lane_count<kernels::blocks::Vector<T>>;

  /// So many steps are quicker one by one than in one register. A single step takes a multiply-add
  /// for each register of channels, and waits about four times as long for each.
  static constexpr std::size_t few = [] {
    std::size_t in_block = 0, in_step = 0;
    for (const BlockNode& node : block_plan<Net>.nodes) {
      if (node.part != Part::filter) continue;
      const std::size_t inputs = node.filter.taps * node.filter.in;
      in_block += inputs * node.filter.out;
      in_step += inputs * std::max<std::size_t>(divide_up(node.filter.out, lanes) * 2, 4);
    }
    return std::max<std::size_t>(in_block / in_step, 1);
  }();

  static TAUTNN_INLINE void step(const T* weights, T* memory, std::uint64_t position,
                                 SampleAddresses<Net, T> now) {
    (std::copy_n(now.inputs[K], Input<K>::size, memory + Input<K>::single), ...);
    unroll<block_plan<Net>.task_count>(
        [&](auto n) TAUTNN_LAMBDA { TaskAt<n>::step(weights, memory, position); });
    (std::copy_n(memory + Output<J>::single, Output<J>::size, now.outputs[J]), ...);
  }

  /// Takes as many of the `rest` as `Registers` hold, and gives their number.
  template <std::size_t Registers>
  static TAUTNN_INLINE std::size_t block(const T* weights, T* memory, std::uint64_t position,
                                         SampleAddresses<Net, T> now, std::size_t rest) {
    const std::size_t steps = std::min(rest, Registers * lanes);
    (Input<K>::set_block(memory, now.inputs[K], steps), ...);
    unroll<block_plan<Net>.task_count>([&](auto n) TAUTNN_LAMBDA {
      TaskAt<n>::template block<Registers>(weights, memory, position, steps);
    });
    (Output<J>::get_block(memory, now.outputs[J], steps), ...);
    return steps;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
