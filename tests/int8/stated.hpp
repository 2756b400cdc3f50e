// The network of the stored int8 samples, which must never change. It has each kind of task.
#pragma once

#include <tautnn/core.hpp>
#include <tuple>

namespace stored {

using namespace tautnn;

struct Stated {
  static constexpr bool is_fake_quantized = true;
  using Input = Inputs<Shape<3, 12, 10>, Shape<8>>;
  Conv2d<3, 8, 3, Stride<2>, SamePadding> stem;
  Conv2d<8, 8, 3, Padding<1>, Groups<8>> depthwise;
  Conv2d<8, 8, 1> mix;
  Parameter<Shape<8, 1, 1>> gain;
  MaxPool2d<2> pool;
  Linear<32, 5> head;
  LayerNorm<8> norm;

  constexpr auto forward(auto image, auto extra) const {
    const auto x = fake_quantize<0.02, -5>(image);
    const auto e = fake_quantize<0.05, 3>(extra);
    const auto a = fake_quantize<0.03, -128>(relu6(stem(x)));
    const auto b = fake_quantize<0.04, 7>(mix(fake_quantize<0.05, -9>(depthwise(a))));
    const auto c = fake_quantize<0.035, -100>(relu(a + b));
    const auto d = fake_quantize<0.06, 1>(fake_quantize<0.01, 0>(gain) * c);
    const auto f = fake_quantize<0.03, -60>(leaky_relu<0.2>(pool(pad<0, 1>(d))));
    const auto m = fake_quantize<0.02, -70>(mean<2, 3>(f));
    const auto g = fake_quantize<0.05, 3>(m - e);
    const auto scores = fake_quantize<0.1, 4>(head(fake_quantize<0.05, 3>(cat(m, e, g, e))));
    return std::tuple{scores, fake_quantize<1 / 256.0, -128>(softmax(scores)),
                      fake_quantize<0.025, 0>(norm(g)), e};
  }
};

}  // namespace stored
