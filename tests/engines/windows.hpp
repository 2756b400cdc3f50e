// The three products of a convolution on any engine, against plain loops.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "block.hpp"
#include "tautnn/ops/convolution.hpp"

namespace testing {

/// One axis of a convolution.
struct Along {
  std::size_t size = 1, taps = 1, stride = 1, padding = 0, dilation = 1;

  constexpr std::size_t windows() const {
    return (size + 2 * padding - (taps - 1) * dilation - 1) / stride + 1;
  }
  constexpr std::size_t position(std::size_t window, std::size_t tap) const {
    return window * stride + tap * dilation - padding;
  }
};

template <class T, std::size_t In, std::size_t Out, std::size_t Groups, Along Y, Along X>
struct ConvolutionCase {
  using Layer =
      tautnn::Conv2d<In, Out, tautnn::Kernel{Y.taps, X.taps}, tautnn::Groups<Groups>,
                     tautnn::Stride<Y.stride, X.stride>, tautnn::Padding<Y.padding, X.padding>,
                     tautnn::Dilation<Y.dilation, X.dilation>>;
  using Math = typename Layer::Math;
  using Input = tautnn::Shape<In, Y.size, X.size>;
  static constexpr typename Layer::template Geometry<Input> geometry{};
  static constexpr std::size_t positions = Y.size * X.size, count = Y.windows() * X.windows(),
                               depth = In / Groups, weight_rows = Y.taps * X.taps * depth;
  static constexpr std::size_t lead = Layer::template lead<Input>;

  /// Calls `term(element of x, of the weight, of y)` for each multiply-add.
  static void for_each_term(std::size_t images, const auto& term) {
    for (std::size_t y = 0; y < images * count * Out; ++y) {
      const std::size_t window = y / Out % count, o = y % Out;
      for (std::size_t k = 0; k < weight_rows; ++k) {
        const std::size_t down = Y.position(window / X.windows(), k / depth / X.taps),
                          across = X.position(window % X.windows(), k / depth % X.taps);
        if (down >= Y.size || across >= X.size) continue;
        const std::size_t row = y / Out / count * positions + down * X.size + across;
        term(row * In + o / (Out / Groups) * depth + k % depth, k * Out + o, y);
      }
    }
  }

  /// One image, with the output apart from the input and then at each of a few leads before it.
  template <class Activation = ShortReLU>
  static void check_in_place() {
    INFO(Layer::label().view() << ", lead " << lead);
    auto x = block<T>(Index<positions>{}, Index<In>{}, 1);
    auto w = block<T>(Index<weight_rows>{}, Index<Out>{}, 2);
    auto b = block<T>(Index<1>{}, Index<Out>{}, 3);
    std::vector<T> expected(count * Out);
    for_each_term(1, [&](auto i, auto k, auto o) { expected[o] += x(0, i) * w(0, k); });
    for (std::size_t o = 0; o < count * Out; ++o)
      expected[o] = std::max<T>(0, expected[o] + b(0, o % Out));
    for (const std::size_t ahead : {count * Out, lead, lead + 1, lead + Out / 2}) {
      std::vector<T> memory(std::max(ahead + positions * In, count * Out));
      std::copy_n(x.matrix().data, positions * In, &memory[ahead]);
      const auto input = tautnn::ops::matrix(&memory[ahead], Index<positions>{}, Index<In>{});
      pass.assign(
          tautnn::ops::matrix(memory.data(), Index<count>{}, Index<Out>{}),
          map(Activation{},
              matmul(tautnn::ops::windows<Groups>(geometry, input), w.matrix()) + b.matrix()));
      CHECK(std::equal(expected.begin(), expected.end(), memory.begin()));
    }
  }

  /// The gradients of a batch, of which the input's is added to what is there.
  static void check_gradients(const auto& primitives, std::size_t images = 3) {
    INFO(Layer::label().view());
    auto x = block<T>(images * positions, Index<In>{}, 1), dx = x;
    auto w = block<T>(Index<weight_rows>{}, Index<Out>{}, 2), dw = w;
    auto dy = block<T>(images * count, Index<Out>{}, 3);
    auto room = block<T>(Index<1>{}, Index<weight_rows * Out>{}, 4);
    std::vector<T> to_x(images * positions * In), to_w(weight_rows * Out);
    for_each_term(images, [&](auto i, auto k, auto o) {
      to_x[i] += dy(0, o) * w(0, k);
      to_w[k] += dy(0, o) * x(0, i);
    });
    Math::correlate(primitives, dw.matrix(), tautnn::ops::windows<Groups>(geometry, x.matrix()),
                    dy.matrix());
    CHECK(dw.holds([&](std::size_t k, std::size_t o) { return to_w[k * Out + o]; }));
    Math::spread(primitives, tautnn::ops::destination(dx.matrix(), true), geometry, dy.matrix(),
                 tautnn::detail::pack(room.matrix()), w.matrix());
    CHECK(dx.holds([&](std::size_t r, std::size_t i) { return x(r, i) + to_x[r * In + i]; }));
  }
};

}  // namespace testing
