// The back end for NVIDIA GPUs.
#pragma once

#include "tautnn/engines/cuda/engine.hpp"
#include "tautnn/engines/cuda/memory.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// Keeps weights, activations, gradients and optimizer state on the current GPU:
/// `Model<Net, float, Cuda>`.
struct Cuda : detail::device::Memory {
  using Engine = detail::device::Engine;
};

/// Whether there are a driver and a GPU. If not, making a `Cuda` model throws `Error`.
inline bool cuda_available() { return detail::device::obstacle().empty(); }

/// The stream of all the back end's work, for kernels of your own that are to run in order with it.
inline cudaStream_t cuda_stream() { return detail::device::stream(); }

}  // namespace tautnn::inline TAUTNN_TARGET
