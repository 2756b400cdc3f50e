// The compile errors of int8 models. As graph/fault.hpp explains, each costs exactly one error.
#pragma once

#include <cstddef>

#include "tautnn/graph/fault.hpp"

namespace tautnn::fault {

template <class Net>
void int8_time_series() {
  static_assert(allowed<Net>, "tautnn: a network over a TimeSeries cannot run in int8");
}

template <std::size_t ScratchBytes>
void needs_int8_workspace() {
  static_assert(ScratchBytes == 0,
                "tautnn: one sample needs over 16 KB of scratch memory, too much for the stack; "
                "pass a Workspace<Net, std::int8_t> as the last argument");
}

template <class Net>
void int8_indices() {
  static_assert(allowed<Net>,
                "tautnn: an Embedding's indices have no Quantization; call this model on floats");
}

template <class Net>
void int8_edge_not_stated() {
  static_assert(allowed<Net>,
                "tautnn: no fake_quantize gives this input or output a Quantization; call this "
                "model on floats");
}

template <class Net>
void not_fake_quantized() {
  static_assert(allowed<Net>,
                "tautnn: only a class with is_fake_quantized needs no calibration inputs");
}

template <class Given>
void not_samples() {
  static_assert(allowed<Receives<Given>>,
                "tautnn: samples are an xtensor batch, a data set, or a span of floats");
}

template <class Net>
void int8_not_trained() {
  static_assert(allowed<Net>,
                "tautnn: an int8 model cannot be trained; train the float one, and quantize it");
}

template <class Net>
void int8_not_streamed() {
  static_assert(allowed<Net>, "tautnn: a Stream or Voices takes a float model, not an int8 one");
}

template <class Net>
void int8_view_not_stored() {
  static_assert(allowed<Net>,
                "tautnn: an int8 View holds only packed weights; save or export the Model");
}

}  // namespace tautnn::fault
