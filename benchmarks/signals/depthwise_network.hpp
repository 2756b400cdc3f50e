// A small CNN of depthwise separable convolutions, as in MobileNet.
#pragma once

#include <cstddef>
#include <tautnn/core.hpp>

namespace depthwise {

using namespace tautnn;

template <std::size_t In, std::size_t Out, std::size_t Step>
using Separable = Sequential<Conv2d<In, In, 3, Stride<Step>, Padding<1>, Groups<In>>,
                             BatchNorm2d<In>, ReLU, Conv2d<In, Out, 1>, BatchNorm2d<Out>, ReLU>;

using Network =
    Sequential<Shape<3, 64, 64>, Conv2d<3, 16, 3, Stride<2>, Padding<1>>, BatchNorm2d<16>, ReLU,
               Separable<16, 32, 1>, Separable<32, 64, 2>, GlobalAvgPool, Linear<64, 10>>;

}  // namespace depthwise
