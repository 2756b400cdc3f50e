// The compile errors about the shapes and the structure of a network.
#pragma once

#include "tautnn/graph/fault.hpp"

namespace tautnn::fault {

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

}  // namespace tautnn::fault
