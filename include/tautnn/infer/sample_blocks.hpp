// Many samples from spans, a block at a time through the batch's kernels, without the heap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tautnn/infer/constants.hpp"
#include "tautnn/infer/execute.hpp"
#include "tautnn/infer/samples.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Net, std::size_t... K>
constexpr bool are_rows(std::index_sequence<K...>) {
  return ((InputShape<Net, K>::rank <= 1) && ...);
}

/// Whether each input is a plain row of features.
template <class Net>
inline constexpr bool takes_rows = are_rows<Net>(InputNumbers<Net>{});

template <class Net, class T>
class SampleBlocks {
  static constexpr Extent scratch = schedule<Net, Inference>.scratch;

  /// A block takes 32 KB of stack, or up to twice that to have four samples.
  static constexpr std::size_t stack_elements =
      std::clamp(4 * scratch.per_sample + scratch.per_batch, 32768 / sizeof(T), 65536 / sizeof(T));

  static constexpr std::size_t rows_that_fit() {
    if (scratch.per_batch >= stack_elements) return 0;
    const std::size_t rows =
        (stack_elements - scratch.per_batch) / std::max<std::size_t>(scratch.per_sample, 1);
    return std::min<std::size_t>(rows < 6 ? rows : rows - rows % 6, 96);  // Whole tiles.
  }

  /// The further away the weights are, the sooner it pays to fetch them once for several samples.
  static constexpr std::size_t rows_that_pay() {
    // Without FMA, the second cache keeps up with the arithmetic.
    constexpr std::size_t close_bytes =
        kernels::multiplies_apart ? kernels::distant_bytes : kernels::first_cache_bytes;
    if (weight_bytes<Net, T> > 2 * close_bytes) return 2;
    return weight_bytes<Net, T> > close_bytes ? 4 : 8;
  }

  static constexpr std::size_t most = rows_that_fit();

 public:
  /// Fewer samples are quicker one by one.
  static constexpr std::size_t fewest = rows_that_pay();

  /// Samples gain from company where each uses a weight only once. Firmware is spared the code.
  static constexpr bool pay = TAUTNN_HAS_SIMD && is_sound<Net> && takes_rows<Net> &&
                              !InputShape<Net>::timed && most >= fewest && multiply_adds<Net> > 0 &&
                              multiply_adds<Net> <= 2 * weight_count<Net>;

  /// Returns how many of the `rows` it has run, which leaves less than `fewest`.
  template <class Weights, std::size_t... K, std::size_t... J>
  static TAUTNN_NOINLINE std::size_t run(Weights weights, SampleAddresses<Net, T> first,
                                         std::size_t rows, std::index_sequence<K...>,
                                         std::index_sequence<J...>) noexcept {
    alignas(cache_line) T room[most * scratch.per_sample + scratch.per_batch + 1];
    std::size_t done = 0;
    while (rows - done >= fewest) {
      const std::size_t count = std::min(+most, rows - done);
      const SampleAddresses<Net, T> block = first.of_sample(done);
      run_forward<Net, Inference, kernels::Engine<>>(
          Frame<Net, Cpu, T, std::size_t, Weights>{.rows = count,
                                                   .pitch = most,
                                                   .weights = weights,
                                                   .inputs = {block.inputs[K]...},
                                                   .outputs = {block.outputs[J]...},
                                                   .scratch = &room[0],
                                                   .steps = 1});
      done += count;
    }
    return done;
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
