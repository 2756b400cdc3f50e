// A Trainer, Stream or Voices on an int8 model is one compile error, and all calls on it compile.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tautnn/infer/stream.hpp"
#include "tautnn/infer/voices.hpp"
#include "tautnn/int8/view.hpp"
#include "tautnn/train/trainer.hpp"

namespace tautnn::inline TAUTNN_TARGET {

template <class Network, class Optimizer, class Frozen, std::size_t Rows, class... Options>
  requires std::same_as<typename Network::Element, std::int8_t>
class Trainer<Network, Optimizer, Frozen, Rows, Options...>
    : public Trainer<Model<typename Network::Network>, Optimizer> {
  using Net = typename Network::Network;
  static Model<Net>& stand_in();

 public:
  template <class... Rest>
  Trainer(const Network&, const Optimizer& settings, Rest&&...)
      : Trainer<Model<Net>, Optimizer>(stand_in(), settings) {
    static_cast<void>(&fault::int8_not_trained<Net>);
  }
};

template <class Net, bool Shares>
class Stream<Net, std::int8_t, Shares> : public View<Net, std::int8_t> {
 public:
  constexpr explicit Stream(const View<Net, std::int8_t>& network)
      : View<Net, std::int8_t>(network) {
    static_cast<void>(&fault::int8_not_streamed<Net>);
  }
  constexpr void reset() {}
};

template <class Net, std::size_t Count, bool Shares>
  requires(Count > 0)
class Voices<Net, Count, std::int8_t, Shares> : public Stream<Net, std::int8_t, Shares> {
 public:
  using Stream<Net, std::int8_t, Shares>::Stream;
};

}  // namespace tautnn::inline TAUTNN_TARGET
