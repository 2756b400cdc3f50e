// Every compile error about an architecture.
//
// Each is a function whose body fails. Compilers instantiate function bodies last and once, so the
// code around a mistake still compiles, and a mistake costs exactly one error. The template
// arguments, which compilers print, say which layer, what it expects and what it receives.
#pragma once

#include <cstddef>

#include "tautnn/support/portability.hpp"
#include "tautnn/support/text.hpp"

namespace tautnn::fault {

#if TAUTNN_SHOWS_STRING_ARGUMENTS
template <detail::Literal Key>
struct At;
#else
template <char... Key>
struct At;
#endif

template <class>
struct Expects;
template <class>
struct Receives;

template <class...>
inline constexpr bool allowed = false;

template <class Layer, class Expected, class Received>
struct WrongSize {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Layer, Expects<Expected>, Receives<Received>>,
                  "tautnn: a layer receives another shape than it expects");
  }
};

template <class Layer, class Smallest, class Received>
struct KernelTooLarge {
  template <class Where>
  static void report() {
    static_assert(
        allowed<Where, Layer, Expects<Smallest>, Receives<Received>>,
        "tautnn: the kernel is larger than its input, which must be at least as expected");
  }
};

template <class Layer, class Expected, class Received>
struct WrongState {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Layer, Expects<Expected>, Receives<Received>>,
                  "tautnn: a recurrent layer's state must be [levels * directions, hidden size]");
  }
};

/// What a layer's template arguments and calls must keep to.
enum class Rule : unsigned char {
  kept,
  convolution_options,
  transposed_options,
  causal_options,
  pooling_options,
  upsample_options,
  norm_options,
  recurrent_options,
  recurrent_state,
  window_sizes,
  groups,
  pooling_padding,
  output_padding,
  norm_constants,
};

template <class Layer, Rule Broken>
struct WrongOptions {
  template <class Where>
  static void report() {
    constexpr bool fine = allowed<Where, Layer>;
    static_assert(fine || Broken != Rule::convolution_options,
                  "tautnn: a convolution takes Stride, Dilation, Groups, NoBias, an initialisation "
                  "and one padding, once each; UnevenPadding has two numbers for each axis");
    static_assert(fine || Broken != Rule::transposed_options,
                  "tautnn: a transposed convolution takes OutputPadding and the options of a "
                  "convolution, once each; SamePadding leaves no room for OutputPadding");
    static_assert(fine || Broken != Rule::causal_options,
                  "tautnn: CausalConv1d takes Dilation, Groups, NoBias and an initialisation, once "
                  "each");
    static_assert(fine || Broken != Rule::pooling_options,
                  "tautnn: pooling takes Stride, CeilMode, one padding, and Dilation for a maximum "
                  "or ExcludePadding for a mean, once each");
    static_assert(fine || Broken != Rule::upsample_options,
                  "tautnn: Upsample takes a ScaleFactor or an OutputSize of one or two numbers "
                  "above 0, then LinearMode, and with that AlignCorners");
    static_assert(fine || Broken != Rule::norm_options,
                  "tautnn: a norm takes one option: NoAffine, or NoBias for LayerNorm, or Affine "
                  "for InstanceNorm");
    static_assert(fine || Broken != Rule::recurrent_options,
                  "tautnn: a recurrent layer takes at least one level, then NoBias and "
                  "Bidirectional, once each");
    static_assert(fine || Broken != Rule::recurrent_state,
                  "tautnn: a GRU takes its state as gru(x, h), and an LSTM as lstm(x, h, c)");
    static_assert(fine || Broken != Rule::window_sizes,
                  "tautnn: a kernel size, stride or dilation is zero");
    static_assert(fine || Broken != Rule::groups,
                  "tautnn: the number of groups must divide the numbers of channels");
    static_assert(fine || Broken != Rule::pooling_padding,
                  "tautnn: pooling's Padding can be at most half its kernel size, and each side of "
                  "UnevenPadding must be less than it");
    static_assert(fine || Broken != Rule::output_padding,
                  "tautnn: OutputPadding must be less than the stride or the dilation");
    static_assert(fine || Broken != Rule::norm_constants,
                  "tautnn: a norm needs eps above 0, and momentum between 0 and 1");
  }
};

template <class Function, class Input>
struct WrongAxis {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Function, Receives<Input>>,
                  "tautnn: the value has no such axis to work on; axis 0 is the batch, which "
                  "cannot be named, and -1 is the last");
  }
};

template <class Function, class Input>
struct OutOfRange {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Function, Receives<Input>>,
                  "tautnn: these positions or sizes do not fit the value's axis");
  }
};

template <class Function, class Expected, class Received>
struct WrongOperand {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Function, Expects<Expected>, Receives<Received>>,
                  "tautnn: a function receives another shape than it expects");
  }
};

template <class Function, class Input>
struct WholeBatch {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Function, Receives<Input>>,
                  "tautnn: only a loss can sum over the batch; name the axes, as in mean<-1>(x)");
  }
};

template <class Layer>
struct WrongAttention {
  template <class Where>
  static void report() {
    static_assert(
        allowed<Where, Layer>,
        "tautnn: the heads must divide the size, and the options are Dropout, Causal, "
        "and NoBias for attention or NormFirst, a LayerNorm and an activation for an encoder");
  }
};

template <class Layer, class... Given>
struct WrongArguments {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Layer, Receives<Given>...>,
                  "tautnn: a layer is called with other arguments than it takes; a tuple of "
                  "results comes apart by `auto [y, state] = ...`");
  }
};

template <class Declared>
struct MixedInputs {
  template <class>
  static void report() {
    static_assert(allowed<Declared>,
                  "tautnn: a network's inputs must all be a Shape, or all be a TimeSeries");
  }
};

template <class Net, class Declared>
struct InputsNotTaken {
  template <class>
  static void report() {
    static_assert(allowed<Net, Receives<Declared>>,
                  "tautnn: the network needs a const forward() with an argument for each input");
  }
};

template <class Operation, class Expected, class Received>
struct UnequalBranches {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Operation, Expects<Expected>, Receives<Received>>,
                  "tautnn: the values that join after this member have unequal shapes, which do "
                  "not broadcast");
  }
};

template <class Expected, class Received>
struct ReshapingAssignment {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Expects<Expected>, Receives<Received>>,
                  "tautnn: x = f(x) cannot change the shape of x; use a new variable");
  }
};

template <class Layer, class Input>
struct ZeroSize {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Layer, Receives<Input>>,
                  "tautnn: a size is zero; every size must be at least 1");
  }
};

template <class Type>
struct NotALayer {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Type>,
                  "tautnn: this type is not a layer, nor a class with a const forward(auto x) that "
                  "compiles");
  }
};

template <class Layer>
struct NotAMember {
  template <class>
  static void report() {
    static_assert(allowed<Layer>,
                  "tautnn: a layer with parameters must be a data member of the model, not a "
                  "temporary or a copy; if the model lists its members(), add it there");
  }
};

template <class Layer>
struct ListedTwice {
  template <class Where>
  static void report() {
    static_assert(allowed<Where, Layer>,
                  "tautnn: members() lists this layer under a second name; list it once, and call "
                  "it as often as you like");
  }
};

template <class Net>
struct EmptyNetwork {
  template <class>
  static void report() {
    static_assert(allowed<Net>, "tautnn: the network is empty; it needs at least one layer");
  }
};

template <class Net>
struct NoInputShape {
  template <class>
  static void report() {
    static_assert(allowed<Net>,
                  "tautnn: the network has no input shape; start a Sequential with a sized layer "
                  "or a Shape<...>, or give a class `using Input = Shape<N>;`");
  }
};

template <class Net>
struct ForwardNotConstexpr {
  template <class>
  static void report() {
    static_assert(allowed<Net>,
                  "tautnn: forward() runs during compilation, so it and all that it calls must be "
                  "constexpr, and it must return a value or a std::tuple of values");
  }
};

template <class Class>
struct HiddenMembers {
  template <class>
  static void report() {
    static_assert(allowed<Class>,
                  "tautnn: a class with constructors, bases, private members or over 32 members "
                  "must list its layers in `constexpr void members(auto visit) const`");
  }
};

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
