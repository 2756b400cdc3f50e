// All that an image has beyond the empty one: the network of the header NETWORK, and its memory.
#include "subject.hpp"

#ifdef NETWORK
#include NETWORK

namespace {

using Net = decltype(network)::Network;

std::int8_t input[tautnn::input_shape<Net>.size], output[tautnn::output_shape<Net>.size];
tautnn::Workspace<Net, std::int8_t> workspace;

}  // namespace

constinit const Subject subject{samples[0], host_outputs[0], input, output,
                                tautnn::weight_bytes<Net, std::int8_t>};

void infer() { network(std::span{input}, std::span{output}, workspace); }

#else

constinit const Subject subject{};

void infer() {}

#endif
