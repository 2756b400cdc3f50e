// The networks, which the host and the device share.
#pragma once

#include <tautnn/core.hpp>

// Scaling is a layer, so the device passes raw measurements.
using Diabetes = tautnn::Sequential<tautnn::Standardize<8>,               // 0
                                    tautnn::Linear<8, 12>, tautnn::ReLU,  // 1, 2
                                    tautnn::Linear<12, 8>, tautnn::ReLU,  // 3, 4
                                    tautnn::Linear<8, 1>, tautnn::Sigmoid>;

// A filter for one sensor, which the device runs as a Stream.
using Filter = tautnn::Sequential<tautnn::CausalConv1d<1, 4, 3, tautnn::Dilation<2>>, tautnn::Tanh,
                                  tautnn::GRU<4, 8>, tautnn::Linear<8, 1>>;
