// Running an int8 plan: a call of a kernel for each task.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/infer/samples.hpp"
#include "tautnn/int8/float_tasks.hpp"
#include "tautnn/int8/moves.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// The forms of the filters, by their numbers: a header's, and a Model's.
template <std::size_t... General>
struct QuickBut {
  template <std::size_t Number>
  static constexpr Form form = ((Number == General) || ...) ? Form::general : Form::quick;
};

struct AnyForm {
  template <std::size_t>
  static constexpr Form form = Form::either;
};

template <class Net, std::size_t T>
inline constexpr Task task_at = task_plan<Net>.tasks[T];

template <class Net, std::size_t T>
using ElementOf = std::conditional_t<task_at<Net, T>.gives_floats, float, Byte>;

template <class Net, std::size_t T>
TAUTNN_INLINE constexpr Quantization quantization_of(const float* floats) {
  constexpr std::size_t place = task_at<Net, T>.quantization;
  return {floats[place], static_cast<Word>(floats[place + 1])};
}

/// Where one run finds its memory. Inputs and outputs have the element types of their tasks.
template <class Net>
struct Memory {
  const Word* words;
  const float* floats;
  unsigned char* arena;
  const void* inputs[input_count<Net>] = {};
  void* outputs[output_count<Net>] = {};

  /// The place in the arena of the value of task `T`.
  template <std::size_t T>
  TAUTNN_INLINE auto* slot() const {
    constexpr std::size_t offset = task_at<Net, T>.offset;
    return reinterpret_cast<ElementOf<Net, T>*>(arena + offset);
  }

  template <std::size_t T>
  TAUTNN_INLINE const Word* words_of() const {
    constexpr std::size_t first = task_at<Net, T>.words;
    return words + first;
  }

  template <std::size_t T>
  TAUTNN_INLINE auto* result() const {
    constexpr std::size_t output = task_at<Net, T>.output;
    if constexpr (task_at<Net, T>.job == Job::input)
      return static_cast<const ElementOf<Net, T>*>(inputs[T]);
    else if constexpr (task_at<Net, T>.job == Job::constant)
      return reinterpret_cast<const Byte*>(words_of<T>());
    else if constexpr (output != none)
      return static_cast<ElementOf<Net, T>*>(outputs[output]);
    else
      return slot<T>();
  }
};

/// What a View holds. Sanitizers keep constant evaluation from comparing its pointers with null.
template <class Net>
struct Program {
  const Word* words = nullptr;
  const float* floats = nullptr;
  void (*run)(const Memory<Net>&) = nullptr;
  bool has_weights = false;
};

/// Float and int8 tasks use the same bytes of the arena. This is not inlined, so that the compiler
/// cannot reorder its accesses to floats with the int8 kernels' accesses.
template <class Net, std::size_t I, std::size_t... K, std::size_t... J>
TAUTNN_NOINLINE void run_in_float(const Memory<Net>& memory, std::index_sequence<K...>,
                                  std::index_sequence<J...>) {
  const SampleAddresses<Net, float> sample{{static_cast<const float*>(memory.inputs[K])...},
                                           {static_cast<float*>(memory.outputs[J])...}};
  run_task<Net, AmongInt8, kernels::Engine<>, I>(
      sample.frame(FloatTensors<Net>{memory.floats}, reinterpret_cast<float*>(memory.arena)));
}

template <Spans Part, std::size_t Columns>
TAUTNN_INLINE Operand row_of(const Byte* values, std::size_t row) {
  constexpr bool has_rows = Part == Spans::all || Part == Spans::one_column;
  constexpr std::size_t step = Part == Spans::all || Part == Spans::one_row ? 1 : 0;
  return {values + (has_rows ? row * (step == 1 ? Columns : 1) : 0), step};
}

template <class Net, std::size_t I>
TAUTNN_INLINE void run_arithmetic(const Byte* a, const Byte* b, const Word* words, Byte* y) {
  constexpr Spans first = plan<Net>.steps[I].map.operands[0],
                  second = plan<Net>.steps[I].map.operands[1];
  constexpr std::size_t size = plan<Net>.steps[I].size,
                        columns = needs_width(first) || needs_width(second)
                                      ? plan<Net>.steps[I].columns
                                      : size;
  for (std::size_t row = 0; row < size / columns; ++row) {
    combine<op_infos<Net>[I].type == OpType::multiply>(row_of<first, columns>(a, row),
                                                       row_of<second, columns>(b, row), words,
                                                       y + row * columns, columns);
  }
}

template <Int8Target Target, class Forms, std::size_t T, class Net>
TAUTNN_INLINE void run_int8_task([[maybe_unused]] const Memory<Net>& memory) {
  constexpr Job job = task_at<Net, T>.job;
  [[maybe_unused]] constexpr std::size_t step = task_at<Net, T>.step, size = task_at<Net, T>.size,
                                         first = task_at<Net, T>.operands[0],
                                         second = task_at<Net, T>.operands[1];
  if constexpr (job == Job::in_float) {
    run_in_float<Net, step>(memory, InputNumbers<Net>{}, OutputNumbers<Net>{});
  } else if constexpr (job != Job::input && job != Job::constant) {
    [[maybe_unused]] constexpr Blocks blocks = task_at<Net, T>.blocks;
    [[maybe_unused]] const Word* const words = memory.template words_of<T>();
    const auto* const x = memory.template result<first>();
    auto* const y = memory.template result<T>();
    if constexpr (job == Job::filter) {
      constexpr std::size_t temporary = task_at<Net, T>.temporary;
      filter<task_at<Net, T>.shape, Target, Forms::template form<task_at<Net, T>.number>>(
          x, memory.words + words_before<Net, Target, T>, y, memory.arena + temporary);
    } else if constexpr (job == Job::arithmetic) {
      run_arithmetic<Net, step>(x, memory.template result<second>(), words, y);
    } else if constexpr (job == Job::pool) {
      pool<pool_shape(op_infos<Net>[step])>(x, *words, y);
    } else if constexpr (job == Job::mean) {
      int8::mean<blocks.outer, blocks.count, blocks.width>(x, words, y);
    } else if constexpr (job == Job::softmax) {
      int8::softmax(x, words, y, blocks.outer, blocks.count);
    } else if constexpr (job == Job::table) {
      look_up(x, reinterpret_cast<const Byte*>(words), y, size);
    } else if constexpr (job == Job::move) {
      move_bytes(static_cast<const typename CallAt<Net, step>::Layer*>(nullptr), x, words, y);
    } else if constexpr (job == Job::concatenate) {
      join_rows<blocks.outer, blocks.count, blocks.width>(x, memory.template result<second>(), y);
    } else if constexpr (job == Job::copy) {
      copy(y, x, size);
    } else {
      convert<size>(x, quantization_of < Net, job == Job::to_int8 ? T : first > (memory.floats), y);
    }
  }
}

template <class Net, Int8Target Target, class Forms>
void run_tasks(const Memory<Net>& memory) {
  unroll<task_plan<Net>.size>([&](auto t)
                                  TAUTNN_LAMBDA { run_int8_task<Target, Forms, t>(memory); });
}

/// Points `memory` at input `K`, after converting it if it has the other type.
template <std::size_t K, class Net, class T>
TAUTNN_INLINE void take_input(Memory<Net>& memory, const T* x) {
  if constexpr (std::is_same_v<T, ElementOf<Net, K>>) {
    memory.inputs[K] = x;
  } else {
    memory.inputs[K] = memory.template slot<K>();
    convert<InputShape<Net, K>::size>(x, quantization_of<Net, K>(memory.floats),
                                      memory.template slot<K>());
  }
}

/// Before a run it points `memory` at room for output `J`. After one, it converts that if need be.
template <bool After, std::size_t J, class Net, class T>
TAUTNN_INLINE void give_output([[maybe_unused]] Memory<Net>& memory, [[maybe_unused]] T* y) {
  constexpr std::size_t task = task_plan<Net>.outputs[J];
  if constexpr (std::is_same_v<T, ElementOf<Net, task>>) {
    if constexpr (!After) memory.outputs[J] = y;
  } else if constexpr (!After) {
    memory.outputs[J] = memory.template slot<task>();
  } else {
    convert<OutputShape<Net, J>::size>(memory.template slot<task>(),
                                       quantization_of<Net, task>(memory.floats), y);
  }
}

template <class Net, class T, std::size_t... K, std::size_t... J>
TAUTNN_INLINE void run_converting(const Program<Net>& program, SampleAddresses<Net, T> sample,
                                  unsigned char* arena, std::index_sequence<K...>,
                                  std::index_sequence<J...>) {
  Memory<Net> memory{program.words, program.floats, arena};
  (take_input<K>(memory, sample.inputs[K]), ...);
  (give_output<false, J>(memory, sample.outputs[J]), ...);
  program.run(memory);
  (give_output<true, J>(memory, sample.outputs[J]), ...);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
