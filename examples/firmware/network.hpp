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

// Tells rings, boxes and crosses apart in a picture of 16 by 16. The device runs it in int8.
using Shapes =
    tautnn::Sequential<tautnn::Shape<1, 16, 16>, tautnn::Conv2d<1, 8, 3>, tautnn::BatchNorm2d<8>,
                       tautnn::ReLU, tautnn::MaxPool2d<2>, tautnn::Conv2d<8, 16, 3>, tautnn::ReLU,
                       tautnn::GlobalAvgPool, tautnn::Linear<16, 3>>;
