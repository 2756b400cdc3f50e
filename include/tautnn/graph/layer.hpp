// The base of every layer, built in or a user's, and the defaults of what a layer can declare.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tautnn/graph/reflection.hpp"
#include "tautnn/graph/state.hpp"
#include "tautnn/graph/trace.hpp"
#include "tautnn/support/text.hpp"

namespace tautnn {

namespace detail {

/// The input shape that a layer or network names, or void.
template <class M>
struct InputOf {
  using type = void;
};

template <class M>
  requires requires { typename M::Input; }
struct InputOf<M> {
  using type = typename M::Input;
};

template <class Preferred, class Otherwise>
using UnlessVoid = std::conditional_t<std::is_void_v<Preferred>, Otherwise, Preferred>;

template <class Self>
struct Composite;

template <class L>
concept IsComposite = std::is_base_of_v<Composite<L>, L>;

template <class L, std::size_t J, std::size_t... Axis>
auto shape_of_tensor(std::index_sequence<Axis...>) -> Unbatched<L::state[J].shape.extents[Axis]...>;

/// Tensor `J` of a composite, as a value.
template <class L, std::size_t J>
using StoredShape =
    decltype(shape_of_tensor<L, J>(std::make_index_sequence<L::state[J].shape.rank>{}));

template <class L, class In, std::size_t... J>
constexpr auto compose(std::size_t member, Value<In> x, std::index_sequence<J...>) {
  // As values, a member's tensors all get gradients, or none does.
  static_assert(((!L::state[J].transposed && L::state[J].role == L::state[0].role) && ...));
  [[maybe_unused]] const std::size_t first =
      member == none ? 0 : x.tracer->members[member].first_tensor;
  const Pack<Value<StoredShape<L, J>>...> tensors{{{x.tracer, first + J}}...};
  return record_composite<L>(member, [&] { return L::compose(x, get<J>(tensors)...); }, x);
}

}  // namespace detail

/// "name(first, second)", or the name alone, for a layer's `label()`. Takes text and numbers.
template <class... Arguments>
constexpr detail::Text layer_label(std::string_view name, const Arguments&... arguments) {
  detail::Text text;
  text << name;
  [[maybe_unused]] const char* separator = "(";
  ((text << separator << arguments, separator = ", "), ...);
  return text << (sizeof...(arguments) > 0 ? ")" : "");
}

/// A layer derives from `Layer<itself>`, hides the defaults below that do not suit it, and gives
///
///     static constexpr void forward(auto pass, auto x, auto y, auto... state);
///     static constexpr void backward(auto pass, auto x, auto y, auto... state);
///
/// Forward writes `y`. Backward reads `y.grad()`, and writes `x.grad()` and the `grad()` of each
/// parameter, once each. A layer has no data members: all that it is, is in its type.
template <class Self>
struct Layer {
  /// A layer is known by its address, so it must not be empty and share one. Tracing also counts
  /// here how often the network lists it.
  char identity = 0;

  /// The shape that the layer wants when it is given `In`: `Self::Input` if there is one.
  template <class In, class L = Self>
  using Expects = detail::UnlessVoid<typename detail::InputOf<L>::type, In>;

  template <class In>
  using OutputOf = In;

  /// The layer's tensors, in the order in which its passes receive them.
  static constexpr std::array<State, 0> state{};

  /// What `pass.saved()` gives: it exists in training only, and lasts from forward to backward.
  template <class In>
  using Saved = Scratch<>;

  /// What `pass.temporary()` gives: it lasts for one pass.
  template <class In>
  using Temporary = Scratch<>;

  /// What `pass.carried()` gives: for each sequence, state that starts at zero and that the forward
  /// pass leaves for the steps to come.
  template <class In>
  using Carried = Scratch<>;

  /// The multiply-adds of the layer's matrix products, for one sample.
  template <class In>
  static constexpr std::size_t multiply_adds = 0;

  /// Promises that neither pass reads the values of `y`, or slices `y` or `x.grad()`. The
  /// activations on either side then run inside this layer's own loops.
  static constexpr bool fuses = false;

  static constexpr Order order = Order::plain;
  static constexpr Idle idle = Idle::never;

  /// False if an output depends on later positions or steps, which rules out a Stream.
  static constexpr bool causal = true;

  /// Promises that a row of `y` depends on that row of `x` alone, so that a long sequence may come
  /// in pieces.
  static constexpr bool rowwise = false;
  static constexpr std::size_t min_training_rows = 1;

  /// Names the layer in summaries.
  static constexpr detail::Text label() { return layer_label(detail::type_name<Self>); }

  template <class In>
  constexpr auto operator()(Value<In> x) const {
    static_assert(sizeof(Self) == 1, "tautnn: a layer cannot have data members");
    using Expected = typename Self::template Expects<In>;
    detail::Tracer& tracer = *x.tracer;
    const std::size_t member = tracer.find(static_cast<const Self*>(this));
    if constexpr (!std::is_same_v<Expected, In>) {
      tracer.reject<fault::WrongSize<Self, Expected, In>>(member);
    } else if constexpr (detail::IsBuiltIn<Self> &&
                         requires { requires !Self::template fits<In>; }) {
      tracer.reject<fault::KernelTooLarge<Self, typename Self::template Smallest<In>, In>>(member);
    } else if constexpr (!detail::IsBuiltIn<Self> && !detail::IsMap<Self> && In::timed &&
                         In::rows > 1 && !Self::rowwise) {  // Its at_step() takes one row each.
      tracer.reject<fault::WrongSize<Self, TimeSeries<In::size>, In>>(member);
    }
    if (member == detail::none && !Self::state.empty()) {
      tracer.reject<fault::NotAMember<Self>>(member);
    }
    if constexpr (detail::IsComposite<Self>) {
      return detail::compose<Self>(member, detail::arranged_for<Self>(x),
                                   std::make_index_sequence<Self::state.size()>{});
    } else {
      return detail::record<Self>(member, detail::arranged_for<Self>(x));
    }
  }

  template <class In, class Second, class... More>
  constexpr Value<In> operator()(Value<In> x, const Second&, const More&...) const {
    x.tracer->template reject<fault::WrongArguments<Self, Value<In>, Second, More...>>(
        x.tracer->find(static_cast<const Self*>(this)));
    return x;
  }

  template <class In, class... More>
  constexpr Value<In> operator()(const std::tuple<Value<In>, More...>& results) const {
    const Value<In> x = std::get<0>(results);
    x.tracer->template reject<fault::WrongArguments<Self, std::tuple<Value<In>, More...>>>(
        x.tracer->find(static_cast<const Self*>(this)));
    return x;
  }

  template <class Data>
    requires(!detail::IsValue<Data>)
  fault::Unusable operator()(const Data&) const {
    fault::called_on_data<Self, Data>();
    return {};
  }
};

/// A class with a forward() derives from `Module<itself>` to be called like a layer: `block(x)`.
template <class Self>
struct Module : detail::EmptyBase {
  template <class First, class... Rest>
  constexpr auto operator()(const First& x, const Rest&... more) const {
    if constexpr (!detail::IsValue<First>) {
      fault::called_on_data<Self, First>();
      return fault::Unusable{};
    } else if constexpr (requires(const Self& self) {
                           self.forward(detail::as_value(x), more...);
                         }) {
      return static_cast<const Self&>(*this).forward(detail::as_value(x), more...);
    } else {
      detail::reject<fault::WrongArguments<Self, First, Rest...>>(x);
      return detail::as_value(x);
    }
  }
};

namespace detail {

/// The base of the library's own layers. The engine reads further members of these alone, so those
/// of a user's layer may have any other name. Their passes also skip the checks at run time.
template <class Self>
struct BuiltIn : Layer<Self> {};

/// The base of a layer that is made of ops. In place of two passes it gives
/// `static constexpr auto compose(auto x, auto... state)`, which is traced like a forward().
template <class Self>
struct Composite : BuiltIn<Self> {};

template <class T>
concept IsLayer = std::is_class_v<T> && std::is_base_of_v<Layer<T>, T>;

/// Takes the place of a type that is no layer, until the tracer reports it.
template <class T>
struct Impostor : Layer<Impostor<T>> {
  template <class In>
  constexpr Value<In> operator()(Value<In> x) const {
    x.tracer->template reject<fault::NotALayer<T>>(x.tracer->find(this));
    return x;
  }
};

struct HasForward {
  int forward;
};

template <class T>
struct Ambiguous : T, HasForward {};

/// A class with a member named forward. Asked this way, forward() is not instantiated.
template <class T>
concept IsModule = std::is_class_v<T> && !IsLayer<T> &&
                   (std::is_final_v<T> || !requires { &Ambiguous<T>::forward; });

template <class T>
using LayerOrImpostor = std::conditional_t<IsLayer<T> || IsModule<T>, T, Impostor<T>>;

/// Calls a layer, or a class model's forward().
template <class M, class In, class... More>
constexpr auto call(const M& module, Value<In> x, [[maybe_unused]] Value<More>... more) {
  if constexpr (IsLayer<M> && sizeof...(More) == 0) {
    return module(x);
  } else if constexpr (requires { module.forward(x, more...); }) {
    return module.forward(x, more...);
  } else if constexpr (sizeof...(More) > 0) {
    x.tracer->template reject<fault::InputsNotTaken<M, Inputs<In, More...>>>(none);
    return x;
  } else {
    x.tracer->template reject<fault::NotALayer<M>>(none);
    return x;
  }
}

}  // namespace detail
}  // namespace tautnn
