// How large the pieces of a batch are on the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/batch/pieces.hpp"
#include "tautnn/engines/xtensor/tuned.hpp"
#include "tautnn/infer/constants.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A piece has at most this many samples or sequences. More would be no faster.
inline constexpr std::size_t inference_rows = 256;

/// How many samples or steps have room in `bytes`, from their input to their output.
template <class Net, class T>
constexpr std::size_t samples_in(std::size_t bytes) {
  return bytes / sizeof(T) / (outer_elements<Net> + schedule<Net, Inference>.scratch.per_sample);
}

/// A piece's values should stay in the second cache, unless the weights do not: those are fetched
/// once for each piece.
template <class Net, class T>
inline constexpr std::size_t samples_in_cache =
    samples_in<Net, T>(std::max<std::size_t>(std::size_t{1} << 19, weight_bytes<Net, T>));

template <class Call>
    struct IsRecurrent : std::bool_constant < IsBuiltIn<typename Call::Layer>&& requires {
  Call::Layer::recurrent;
}>{};

/// Whether samples gain nothing from company, and have no product for BLAS or for several threads.
/// That is so if few fit in the cache, or if each uses the weights many times, as a convolution
/// does. The code for single samples, whose sizes are all fixed, is then quicker.
template <class Net, class T, class Backend>
constexpr bool goes_one_by_one() {
  constexpr bool large = samples_in_cache<Net, T> < 8;
  bool gains = std::is_same_v<Backend, Cpu> && !InputShape<Net>::timed &&
               (large || (!takes_rows<Net> && multiply_adds<Net> > 2 * weight_count<Net>));
  for (const Step& step : plan<Net>.steps)
    gains = gains && step.multiply_adds < 2 * work_per_thread;
  for (const StoredTensor& tensor : layout<Net>.tensors)
    gains = gains && tensor.state.size() < (large ? blas_from : std::min(blas_from, threads_from));
  return gains;
}

template <class Net, class T, class Backend>
Pieces<Net> host_pieces(BatchSize batch) {
  // A recurrent layer gains more from several sequences side by side than from the cache.
  constexpr std::size_t side_by_side = samples_in<Net, T>(std::size_t{1} << 24);
  if (any_timed_call<Net, IsRecurrent>() && batch.rows > 1 && 2 * batch.steps <= side_by_side)
    return {batch, side_by_side, inference_rows};
  return {batch, goes_one_by_one<Net, T, Backend>() ? 1 : samples_in_cache<Net, T>, inference_rows};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
