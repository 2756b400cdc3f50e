// The values that no op computes: inputs, plain numbers, and tensors such as a Parameter.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "tautnn/graph/layer.hpp"
#include "tautnn/graph/number.hpp"

namespace tautnn {
namespace detail {

struct Input : BuiltIn<Input> {};
struct Constant : BuiltIn<Constant> {};

/// `index` is the number of the input, or of the member's tensor.
template <class L, class S>
constexpr Value<S> declare(Tracer& tracer, Kind kind, std::size_t index,
                           std::size_t member = none) {
  const std::size_t id = tracer.declare({.call = key_of<CompositeCall<L, S, S>>,
                                         .kind = kind,
                                         .member = member,
                                         .index = index,
                                         .inner = IsComposite<L>,
                                         .size = S::size,
                                         .batched = S::batched,
                                         .timed = S::timed});
  return {&tracer, id, false, member};
}

constexpr Value<Unbatched<>> constant(Tracer& tracer, double number) {
  const std::size_t id =
      tracer.declare({.call = key_of<CompositeCall<Constant, Unbatched<>, Unbatched<>>>,
                      .kind = Kind::constant,
                      .constant = number,
                      .inner = tracer.depth > 0,
                      .size = 1,
                      .batched = false});
  return {&tracer, id};
}

/// A member that is one tensor, with the member's own key, and is also its value of shape `S`.
template <class Self, class S>
struct TensorMember : BuiltIn<Self>, Value<SizesOn<Unbatched<>, S>> {
  using Bound = Value<SizesOn<Unbatched<>, S>>;
  static_assert(!S::timed, "tautnn: a Parameter or Buffer takes a Shape, not a TimeSeries");

  /// For `auto h = h0; h = f(h);`, which is checked as it is for any value.
  template <class Other>
  constexpr void assign(Value<Other> x) {
    static_cast<Bound&>(*this) = x;
  }
};

/// Gives the tensors of `layer` their steps, if forward() or the layer uses them as values.
template <class L>
constexpr void declare_tensors([[maybe_unused]] Tracer& tracer, [[maybe_unused]] const L& layer,
                               [[maybe_unused]] std::size_t member) {
  if constexpr (IsValue<L>) {
    using Bound = typename L::Bound;
    const_cast<Bound&>(static_cast<const Bound&>(layer)) =
        declare<L, typename Bound::Shape>(tracer, Kind::tensor, 0, member);
  } else if constexpr (IsComposite<L>) {
    unroll<L::state.size()>(
        [&](auto j) { declare<L, StoredShape<L, j>>(tracer, Kind::tensor, j, member); });
  }
}

template <class Start, std::size_t... Extents>
constexpr std::array<State, 1> one_tensor(Shape<Extents...>, Role role) {
  static_assert(sizeof...(Extents) <= 4, "tautnn: a Parameter or Buffer has at most four axes");
  static_assert(((Extents > 0) && ...), "tautnn: a size is zero; every size must be at least 1");
  if constexpr (sizeof...(Extents) <= 4) return {State{"", {Extents...}, Start::init, role}};
  return {};
}

}  // namespace detail

// How a Parameter or Buffer starts, like `nn.init.constant_`, `normal_` and `uniform_`.

template <Number Everywhere>
struct InitConstant {
  static constexpr Init init = Init::constant(Everywhere.value());
};

template <Number Deviation = Number{1.0}>
struct InitNormal {
  static constexpr Init init = Init::normal(Deviation.value());
};

/// Between -Bound and Bound.
template <Number Bound = Number{1.0}>
struct InitUniform {
  static constexpr Init init = Init::uniform(Bound.value());
};

/// `nn.Parameter`: a trained tensor that forward() uses like any value, as in `x + position` or
/// `exp(log_std)`. It starts as zeros, or as `Parameter<Shape<10, 16>, InitNormal<0.02>>` says.
template <class S, class Start = InitConstant<0.0>>
struct Parameter : detail::TensorMember<Parameter<S, Start>, S> {
  static constexpr auto state = detail::one_tensor<Start>(S{}, Role::parameter);

  template <class Other>
  constexpr Parameter& operator=(Value<Other> x) {
    this->assign(x);
    return *this;
  }
};

/// The same for `register_buffer`: it is saved and loaded, but not trained.
template <class S, class Start = InitConstant<0.0>>
struct Buffer : detail::TensorMember<Buffer<S, Start>, S> {
  static constexpr auto state = detail::one_tensor<Start>(S{}, Role::buffer);

  template <class Other>
  constexpr Buffer& operator=(Value<Other> x) {
    this->assign(x);
    return *this;
  }
};

}  // namespace tautnn
