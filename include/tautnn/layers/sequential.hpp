// Networks written as a list of types.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/graph/layer.hpp"
#include "tautnn/ops/arithmetic.hpp"
#include "tautnn/support/pack.hpp"
#include "tautnn/support/unroll.hpp"

namespace tautnn {
namespace detail {

/// The first input shape that a list names. It is a time series if a later layer needs one.
template <class First, class Next>
struct Earlier {
  using type = UnlessVoid<First, Next>;
};

template <std::size_t N, std::size_t M>
struct Earlier<Shape<N>, TimeSeries<M>> {
  using type = TimeSeries<N>;
};

template <class S>
struct Named {
  using type = S;
  template <class Next>
  constexpr Named<typename Earlier<S, Next>::type> operator>>(Named<Next>) const {
    return {};
  }
};

/// Folding `>>` from one of these calls each layer in turn, without recursion.
template <class V>
struct Flow {
  V value;

  template <class M>
  constexpr auto operator>>(const M& module) const {
    return Flow<decltype(call(module, value))>{call(module, value)};
  }
};

/// clang nests a fold as deep as it is long, and stops at 256. So a list goes this many at a time.
inline constexpr std::size_t longest_fold = 128;

/// Folds `>>` from `start` over the items of a Pack, from item `First` on.
template <std::size_t First = 0, class Start, std::size_t... I, class... Items>
constexpr auto fold_over(const Start& start,
                         const Slots<std::index_sequence<I...>, Items...>& items) {
  constexpr std::size_t left = sizeof...(I) - First;
  const auto folded = [&]<std::size_t... J>(std::index_sequence<J...>) {
    return (start >> ... >> get<First + J>(items));
  }(std::make_index_sequence<(left < longest_fold ? left : longest_fold)>{});
  if constexpr (left <= longest_fold) {
    return folded;
  } else {
    return fold_over<First + longest_fold>(folded, items);
  }
}

template <class... Layers>
struct LayerList {
  static constexpr bool is_layer_list = true;
  using Input = typename decltype(fold_over(
      Named<void>{}, Pack<Named<typename InputOf<Layers>::type>...>{}))::type;

  Pack<LayerOrImpostor<Layers>...> layers;

  constexpr void members(auto visit) const {
    unroll<sizeof...(Layers)>([&](auto i) { visit(i.value, get<i>(layers)); });
  }

  template <class In>
  constexpr auto forward(Value<In> x) const {
    return fold_over(Flow<Value<In>>{x}, layers).value;
  }
};

/// A leading Shape or TimeSeries names the input, and takes no index.
template <class Marker, class... Layers>
  requires is_shape<Marker>
struct LayerList<Marker, Layers...> : LayerList<Layers...> {
  using Input = Marker;

  template <class In>
  constexpr auto forward(Value<In> x) const {
    if constexpr (!std::is_same_v<In, Input>) {
      x.tracer->template reject<fault::WrongSize<Input, Input, In>>(none);
    }
    return LayerList<Layers...>::forward(x);
  }
};

}  // namespace detail

/// Layers that run one after another, with the keys "0", "1" and so on. They may be Sequentials or
/// class models themselves. The input shape is that of the first sized layer, or a leading
/// `Shape<...>` or `TimeSeries<N>`.
template <class... Layers>
struct Sequential : detail::LayerList<Layers...> {
  template <class X>
  constexpr auto operator()(const X& x) const {
    if constexpr (detail::IsValue<X>) {
      return this->forward(detail::as_value(x));
    } else {
      fault::called_on_data<Sequential, X>();
      return fault::Unusable{};
    }
  }
};

/// x plus the layers' output, with the keys of a Sequential.
template <class... Layers>
struct Residual : detail::LayerList<Layers...> {
  template <class In>
  constexpr auto forward(Value<In> x) const {
    return x + detail::LayerList<Layers...>::forward(x);
  }

  template <class In>
  constexpr auto operator()(Value<In> x) const {
    return forward(x);
  }
};

}  // namespace tautnn
