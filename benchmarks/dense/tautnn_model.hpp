// A Work as a tautnn model.
#pragma once

#include <string>
#include <tautnn/core.hpp>
#include <tuple>

#include "work.hpp"

namespace dense {

template <class W>
using Between =
    std::tuple_element_t<static_cast<std::size_t>(W::activation),
                         std::tuple<tautnn::ReLU, tautnn::Tanh, tautnn::Sigmoid, tautnn::ELU<>>>;

template <class W>
using Network = tautnn::Sequential<tautnn::Linear<W::sizes[0], W::sizes[1]>, Between<W>,
                                   tautnn::Linear<W::sizes[1], W::sizes[2]>, Between<W>,
                                   tautnn::Linear<W::sizes[2], W::sizes[3]>>;

template <class W, class Backend = tautnn::Cpu>
auto make_model() {
  tautnn::Model<Network<W>, float, Backend> model;
  for (unsigned layer = 0; layer < 3; ++layer) {
    model.set(std::to_string(2 * layer) + ".weight", W::weight(layer));
    model.set(std::to_string(2 * layer) + ".bias", W::bias(layer));
  }
  return model;
}

}  // namespace dense
