// The network, which the host and the device share.
#pragma once

#include <tautnn/core.hpp>

// Scaling is a layer, so the device passes raw measurements.
using Diabetes = tautnn::Sequential<tautnn::Standardize<8>,               // 0
                                    tautnn::Linear<8, 12>, tautnn::ReLU,  // 1, 2
                                    tautnn::Linear<12, 8>, tautnn::ReLU,  // 3, 4
                                    tautnn::Linear<8, 1>, tautnn::Sigmoid>;
