// The compile errors about what is done with a sound network: inference, streams, losses, training.
#pragma once

#include <cstddef>

#include "tautnn/graph/fault.hpp"

namespace tautnn::fault {

template <class Expected, class Received>
void wrong_sample() {
  static_assert(allowed<Expects<Expected>, Receives<Received>>,
                "tautnn: the sample is not the std::array that the network's first layer expects");
}

template <class Expected, class Received>
void wrong_inputs() {
  static_assert(allowed<Expects<Expected>, Receives<Received>>,
                "tautnn: pass a std::array for each input, or an xtensor for each, or a span for "
                "each input and each output");
}

template <std::size_t InputCount, std::size_t OutputCount>
void wrong_spans() {
  static_assert(InputCount + OutputCount == 0,
                "tautnn: process() takes a span for each input, and then one for each output");
}

template <class Expected, std::size_t Arguments>
void wrong_batches() {
  static_assert(allowed<Expects<Expected>>,
                "tautnn: a batch is one xtensor for each of the network's inputs");
}

template <class Layer, class Received>
void called_on_data() {
  static_assert(allowed<Layer, Receives<Received>>,
                "tautnn: a network or layer has no weights and cannot be called on data; make a "
                "Model<Net> or a View<Net> and call that");
}

template <class Net>
void needs_stream() {
  static_assert(
      allowed<Net>,
      "tautnn: a network over a TimeSeries takes batches, or single steps through a Stream");
}

template <class Layer>
void not_causal() {
  static_assert(allowed<Layer>,
                "tautnn: a Stream needs a causal network, and this looks at more than the past; "
                "use a TimeSeries input, with CausalConv1d in place of Conv1d");
}

template <class Net>
void one_key_twice() {
  static_assert(allowed<Net>,
                "tautnn: two tensors have one key; give each layer in members(), and each State of "
                "a layer, a name of its own");
}

template <class Taker>
void probabilities_as_logits() {
  static_assert(allowed<Taker>,
                "tautnn: this takes logits, but the network ends in Sigmoid or Softmax; remove "
                "that layer, or use binary_cross_entropy or Probabilities{...}");
}

template <class Loss>
struct LossHasPlainData {
  template <class>
  static void report() {
    static_assert(
        allowed<Loss>,
        "tautnn: a loss's forward() runs during compilation, so it must be a struct whose "
        "data members are LossOptions; a constant can be static constexpr");
  }
};

template <class Loss, class Received>
struct LossNotCallable {
  template <class>
  static void report() {
    static_assert(allowed<Loss, Receives<Received>>,
                  "tautnn: the loss needs a const forward() that takes these arguments and returns "
                  "one value");
  }
};

template <class Loss, class Expected, class Received>
void wrong_loss_arguments() {
  static_assert(
      allowed<Loss, Expects<Expected>, Receives<Received>>,
      "tautnn: the predictions or the number of arguments are not as in the loss's Input");
}

template <class Loss>
void loss_needs_shapes() {
  static_assert(allowed<Loss>,
                "tautnn: a plain xtensor has no shape during compilation; give the loss `using "
                "Input = Inputs<...>;`, or pass it trainer.evaluate(x)");
}

template <class Option>
void loss_needs_scratch() {
  static_assert(allowed<Option>,
                "tautnn: the loss needs over 16 KB of scratch memory, too much for the stack; add "
                "this option to the TrainerMemory");
}

template <class Loss>
void target_is_prediction() {
  static_assert(allowed<Loss>,
                "tautnn: this loss gives its target no gradient; copy the target, or write a loss "
                "whose forward() takes both predictions");
}

template <class Expected>
void batch_for_each_input() {
  static_assert(allowed<Expects<Expected>>,
                "tautnn: forward() and evaluate() take one batch for each input of the network");
}

template <class Net>
void fit_takes_one_input() {
  static_assert(allowed<Net>,
                "tautnn: fit takes a network with one input and one output; train this one in a "
                "loop of your own");
}

template <class Net>
void never_settles() {
  static_assert(
      allowed<Net>,
      "tautnn: a recurrent network has no end to its receptive field; tell prewarm(steps) "
      "how much silence to run");
}

template <class Layer>
void not_for_voices() {
  static_assert(allowed<Layer>,
                "tautnn: Voices takes recurrent and dense networks, but not this layer; use a "
                "Stream for each voice");
}

template <class Net>
void stream_cannot_share() {
  static_assert(allowed<Net>,
                "tautnn: without an operating system, a Stream of a Model is a Stream<Net, T, "
                "true>, which keeps the weights alive");
}

template <std::size_t ScratchBytes>
void needs_workspace() {
  static_assert(ScratchBytes == 0,
                "tautnn: one sample needs over 16 KB of scratch memory, too much for the stack; "
                "pass a Workspace<Net> as the last argument");
}

/// Stands in for the result of a call that has already been reported, whatever is done with it.
struct Unusable {
  template <class T>
  operator T() const;
  float operator[](std::size_t) const;
};

}  // namespace tautnn::fault
