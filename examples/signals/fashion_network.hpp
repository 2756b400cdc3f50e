// The network of fashion_mnist, which the benchmarks time too.
#pragma once

#include <tautnn/core.hpp>

namespace fashion {

using namespace tautnn;

using Network = Sequential<Shape<1, 28, 28>,                                   //
                           Conv2d<1, 16, 3, Padding<1>>, ReLU, MaxPool2d<2>,   // [16, 14, 14]
                           Conv2d<16, 32, 3, Padding<1>>, ReLU, MaxPool2d<2>,  // [32, 7, 7]
                           Flatten, Linear<1568, 10>>;

}  // namespace fashion
