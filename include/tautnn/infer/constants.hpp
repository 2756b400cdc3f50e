// What the compiler knows about a network, for users' own static_asserts.
#pragma once

#include <cstddef>

#include "tautnn/graph/schedule.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn {

/// The shape of one sample: `input_shape<Net> == Shape<8>{}`, `input_shape<Net>.size`.
template <class Net>
inline constexpr detail::InputShape<Net> input_shape =
    (static_cast<void>(detail::checked<Net>), detail::InputShape<Net>{});

/// The shape of the output for one sample.
template <class Net>
inline constexpr detail::OutputShape<Net> output_shape =
    (static_cast<void>(detail::checked<Net>), detail::OutputShape<Net>{});

/// The number of trainable values. A shared layer counts once.
template <class Net>
inline constexpr std::size_t parameter_count =
    detail::checked<Net> ? detail::layout<Net>.parameter_count : 0;

/// The number of values that a `View` points at: the parameters, then buffers such as running
/// statistics.
template <class Net>
inline constexpr std::size_t weight_count = detail::checked<Net> ? detail::layout<Net>.size : 0;

/// The memory that those values take.
template <class Net, class T = float>
inline constexpr std::size_t weight_bytes = weight_count<Net> * sizeof(T);

/// The multiply-adds of the matrix products for one sample. A shared layer counts at each call.
template <class Net>
inline constexpr std::size_t multiply_adds =
    detail::checked<Net> ? detail::schedule<Net, detail::Inference>.multiply_adds : 0;

/// The memory that one sample, or one step of a time series, needs between its input and output.
template <class Net, class T = float>
inline constexpr std::size_t scratch_bytes =
    detail::checked<Net> ? (detail::schedule<Net, detail::OneSample<Net>>.scratch.per_sample +
                            detail::schedule<Net, detail::OneSample<Net>>.scratch.per_batch) *
                               sizeof(T)
                         : 0;

/// The state that a `Stream` keeps from one step to the next.
template <class Net, class T = float>
inline constexpr std::size_t state_bytes =
    detail::checked<Net> ? detail::schedule<Net, detail::OneSample<Net>>.carried * sizeof(T) : 0;

/// With more `scratch_bytes` than this, a single-sample call takes a `Workspace`.
inline constexpr std::size_t max_stack_scratch_bytes = 16384;

}  // namespace tautnn
