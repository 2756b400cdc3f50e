// The three convolutional networks of MLPerf Tiny, layer for layer as mlcommons/tiny trains them.
#pragma once

#include <cstddef>
#include <tautnn/core.hpp>

namespace tiny {

using namespace tautnn;

/// A convolution with TensorFlow's SAME padding, and its BatchNorm.
template <std::size_t In, std::size_t Out, Kernel Size, std::size_t Step = 1, class... Options>
using Normed =
    Sequential<Conv2d<In, Out, Size, Stride<Step>, SamePadding, Options...>, BatchNorm2d<Out>>;

template <std::size_t In, std::size_t Out, std::size_t Step = 1>
using Separable = Sequential<Normed<In, In, 3, Step, Groups<In>>, ReLU, Normed<In, Out, 1>, ReLU>;

/// Keyword spotting: a DS-CNN over 49 frames of 10 cepstral coefficients.
using Kws = Sequential<Shape<1, 49, 10>, Normed<1, 64, Kernel{10, 4}, 2>, ReLU, Dropout<0.2>,
                       Separable<64, 64>, Separable<64, 64>, Separable<64, 64>, Separable<64, 64>,
                       Dropout<0.4>, GlobalAvgPool, Linear<64, 12>, Softmax>;

/// Visual wake words: MobileNetV1 at a quarter of its width.
using Vww =
    Sequential<Shape<3, 96, 96>, Normed<3, 8, 3, 2>, ReLU, Separable<8, 16>, Separable<16, 32, 2>,
               Separable<32, 32>, Separable<32, 64, 2>, Separable<64, 64>, Separable<64, 128, 2>,
               Separable<128, 128>, Separable<128, 128>, Separable<128, 128>, Separable<128, 128>,
               Separable<128, 128>, Separable<128, 256, 2>, Separable<256, 256>, GlobalAvgPool,
               Linear<256, 2>, Softmax>;

/// A residual block that halves the image.
template <std::size_t In, std::size_t Out>
struct Halving {
  Sequential<Normed<In, Out, 3, 2>, ReLU, Normed<Out, Out, 3>> body;
  Conv2d<In, Out, 1, Stride<2>> shortcut;

  constexpr auto forward(auto x) const {
    const auto y = body(x);
    return relu(shortcut(x) + y);
  }
};

/// Image classification: ResNet-8 for CIFAR-10.
using ResNet = Sequential<Shape<3, 32, 32>, Normed<3, 16, 3>, ReLU,
                          Residual<Normed<16, 16, 3>, ReLU, Normed<16, 16, 3>>, ReLU,
                          Halving<16, 32>, Halving<32, 64>, GlobalAvgPool, Linear<64, 10>, Softmax>;

}  // namespace tiny
