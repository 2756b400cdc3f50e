// Layers as users write them, with every kind of template argument. They must never change.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ratio>
#include <type_traits>

#include "tautnn/core.hpp"

namespace stored {

using namespace tautnn;

template <class Self, int Factor = 1>
struct Times : Activation<Self> {
  template <class V>
  static TAUTNN_FN V value(V x) {
    return x * math::constant<V>(Factor);
  }

  template <class V>
  static TAUTNN_FN V slope(V) {
    return math::constant<V>(Factor);
  }
};

template <int Factor>
struct Scale : Times<Scale<Factor>, Factor> {};

template <Number Eps>
struct Labelled : Times<Labelled<Eps>> {
  static constexpr auto label() { return layer_label("Norm", Eps.value()); }
};

template <class... Types>
struct OfTypes : Times<OfTypes<Types...>> {};

template <auto... Values>
struct OfValues : Times<OfValues<Values...>> {};

template <std::size_t Size, class Type = void, Number Rate = Number{0.5}, class... Options>
struct Mixed : Times<Mixed<Size, Type, Rate, Options...>> {};

template <int Factor>
struct Outer {
  struct Inner : Times<Inner, Factor> {};
};

enum class Rounding : std::uint8_t { down, up };

struct Settings {
  int taps = 0;
  Rounding rounding = Rounding::down;
};

using OwnLayers =
    Sequential<Linear<1, 1>, Scale<-2>, Labelled<1e-13>, Mixed<3>, LeakyReLU<1e-13>,
               OfTypes<std::int32_t, std::size_t, std::ratio<1, 3>, ReLU>,
               OfValues<Rounding::up, true, 'a', Settings{3, Rounding::up}>, Linear<1, 1, NoBias>>;

}  // namespace stored
