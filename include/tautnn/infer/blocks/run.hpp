// Running a block plan over a signal.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/infer/blocks/tasks.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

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
