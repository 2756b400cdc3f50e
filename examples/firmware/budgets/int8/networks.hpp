// The four networks of MLPerf Tiny. Like the official files, they take pictures with channels last.
#pragma once

#include <cstddef>
#include <tautnn/core.hpp>

#include "../../../../benchmarks/tiny/networks.hpp"

namespace budgets {

using namespace tautnn;

template <class Picture, class Body>
struct ChannelsLast {
  using Input = Picture;
  Body body;

  constexpr auto forward(auto x) const { return body(permute<3, 1, 2>(x)); }
};

using Kws = ChannelsLast<Shape<49, 10, 1>, tiny::Kws>;
using Vww = ChannelsLast<Shape<96, 96, 3>, tiny::Vww>;
using ResNet = ChannelsLast<Shape<32, 32, 3>, tiny::ResNet>;

template <std::size_t In, std::size_t Out>
using Dense = Sequential<Linear<In, Out>, ReLU>;
using Autoencoder =
    Sequential<Dense<640, 128>, Dense<128, 128>, Dense<128, 128>, Dense<128, 128>, Dense<128, 8>,
               Dense<8, 128>, Dense<128, 128>, Dense<128, 128>, Dense<128, 128>, Linear<128, 640>>;

}  // namespace budgets
