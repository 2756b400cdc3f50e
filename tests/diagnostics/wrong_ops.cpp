// Wrong uses of the functions of a forward(), checked like wrong_programs.cpp.
#include <iostream>
#include <tautnn/core.hpp>

using namespace tautnn;

namespace {

struct Net {
#if defined(MIXED_INPUTS)
  // expect: Inputs<Shape<2, 4>, TimeSeries<1>> | all be a TimeSeries
  using Input = Inputs<Shape<2, 4>, TimeSeries<1>>;
  constexpr auto forward(auto x, auto) const { return embed(x); }
#elif defined(INPUT_NOT_TAKEN)
  // expect: Inputs<Shape<2, 4>, Shape<1>> | an argument for each input
  using Input = Inputs<Shape<2, 4>, Shape<1>>;
#else
  using Input = Shape<2, 4>;
#endif
  Linear<4, 6> embed;
  Parameter<Shape<3, 6>> position;
  MultiheadAttention<8, 2> attention;
  MultiheadAttention<6, 4> uneven;
  PReLU<3> act;

  constexpr auto forward(auto x) const {
    const auto h = embed(x);
#if defined(NO_BROADCAST)
    // expect: At<position> | Add | Expects<Shape<2, 6>> | Receives<Unbatched<3, 6>>
    return h + position;
#elif defined(BATCH_AXES_APART)
    // expect: At<embed> | Multiply | Expects<Shape<2, 6>> | Receives<Shape<6>>
    return h * mean<1>(h);
#elif defined(BATCH_AXIS)
    // expect: At<embed> | mean | Receives<Shape<2, 6>> | axis 0 is the batch
    return mean<0>(h);
#elif defined(WHOLE_BATCH)
    // expect: At<embed> | Receives<Shape<2, 6>> | only a loss
    return h - mean(h);
#elif defined(SLICE_TOO_LONG)
    // expect: At<embed> | narrow<-1, 4, 3> | Receives<Shape<2, 6>> | do not fit
    return narrow<-1, 4, 3>(h);
#elif defined(TOO_MANY_CHUNKS)
    // expect: At<embed> | chunk<3, 1> | Receives<Shape<2, 6>> | do not fit
    const auto [a, b, c] = chunk<3, 1>(h);
    return a + b + c;
#elif defined(WRONG_RESHAPE)
    // expect: At<embed> | reshape<5, 2> | Expects<Shape<5, 2>> | Receives<Shape<2, 6>>
    return reshape<5, 2>(h);
#elif defined(AXIS_TWICE)
    // expect: At<embed> | permute<0, 1, 1> | Receives<Shape<2, 6>>
    return permute<0, 1, 1>(h);
#elif defined(UNEQUAL_CAT)
    // expect: At<embed> | cat<1> | Expects<Shape<2, 6>> | Receives<Shape<2, 4>>
    return cat<1>(h, x);
#elif defined(WRONG_FACTOR)
    // expect: At<position> | matmul | Expects<Unbatched<6, 6>> | Receives<Unbatched<3, 6>>
    return matmul(h, position);
#elif defined(REFLECTS_TOO_FAR)
    // expect: At<embed> | Pad<6, 0 | Receives<Shape<2, 6>>
    return pad<6, 0, PadMode::reflect>(h);
#elif defined(ATTENTION_SIZE)
    // expect: At<attention. | Expects<Shape<2, 8>> | Receives<Shape<2, 6>>
    return attention(h);
#elif defined(UNEVEN_HEADS)
    // expect: At<uneven. | MultiheadAttention<6, 4> | heads must divide
    return uneven(h);
#elif defined(TUPLE_AS_VALUE)
    // expect: At<act> | PReLU<3> | Shape<2, 3> | comes apart
    return act(chunk<2, 2>(h));
#elif defined(EXTRA_ARGUMENT)
    // expect: MultiheadAttention<8, 2> | Shape<2, 6> | other arguments
    return attention(h, h);
#elif defined(PARAMETER_RESHAPED)
    // expect: At<embed> | Expects<Unbatched<3, 6>> | Receives<Shape<2, 6>> | a new variable
    auto state = position;
    state = h;
    return state;
#elif defined(PRELU_CHANNELS)
    // expect: At<act> | PReLU<3> | Expects<Shape<3, 6>> | Receives<Shape<2, 6>>
    return act(h);
#else
    return h;
#endif
  }
};

}  // namespace

void use_network_of_ops() { std::cout << Model<Net>{} << parameter_count<Net>; }
