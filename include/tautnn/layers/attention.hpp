// Multi-head attention.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "tautnn/ops/arithmetic.hpp"
#include "tautnn/ops/causal_mask.hpp"
#include "tautnn/ops/dropout.hpp"
#include "tautnn/ops/matmul.hpp"
#include "tautnn/ops/permute.hpp"
#include "tautnn/ops/slices.hpp"
#include "tautnn/ops/softmax.hpp"

namespace tautnn {

/// An option of attention: each token sees only itself and the tokens before it.
struct Causal {};

namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <int... N> struct linear : Function<linear<N...>, N...> {};
template <int... N> struct attention : Function<attention<N...>, N...> {};
template <int... N> struct causal_attention : Function<causal_attention<N...>, N...> {};
// clang-format on
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

/// The first option for which `Test` holds, or `Otherwise`.
template <template <class> class Test, class Otherwise, class... Options>
struct FindOption {
  using type = Otherwise;
};

template <template <class> class Test, class Otherwise, class First, class... Rest>
struct FindOption<Test, Otherwise, First, Rest...>
    : std::conditional_t<Test<First>::value, std::type_identity<First>,
                         FindOption<Test, Otherwise, Rest...>> {};

template <class Option>
    struct IsDropout : std::bool_constant < IsBuiltIn<Option>&& requires {
  Option::p;
}>{};

template <class D, class S>
constexpr Value<S> dropped(Value<S> x) {
  if constexpr (D::p == 0)
    return x;
  else
    return D{}(x);
}

/// A weight of PyTorch's shape [Out, In], which is stored, and is a value, as [In, Out].
template <std::size_t In, std::size_t Out, class Start>
struct Weight : TensorMember<Weight<In, Out, Start>, Shape<In, Out>> {
  static constexpr std::array state{
      State{.shape = {Out, In}, .init = Start::weight(In, Out), .transposed = true}};
  static constexpr auto label() { return layer_label("Parameter"); }
};

/// `Count` dense layers of `Size` by `Size` in one weight, and one bias that starts at zero.
template <std::size_t Size, std::size_t Count, class Start, bool HasBias>
struct Projection {
  Weight<Size, Count * Size, Start> weight;
  Parameter<Shape<Count * Size>> bias;

  constexpr void list(auto visit, const char* weight_key, const char* bias_key) const {
    visit(weight_key, weight);
    if constexpr (HasBias) visit(bias_key, bias);
  }

  /// `Parts` of them, from number `First` on.
  template <int First = 0, int Parts = Count, class S>
  constexpr auto apply(Value<S> x) const {
    const auto part = [](auto tensor) {
      if constexpr (Parts == Count)
        return tensor;
      else
        return narrow<-1, First * Size, Parts * Size>(tensor);
    };
    const auto product = [&](auto... tensors) {
      return record_composite<named::linear<>>(
          none, [&] { return shared_product(x, tensors...); }, x, tensors...);
    };
    if constexpr (HasBias)
      return product(part(as_value(weight)), part(as_value(bias)));
    else
      return product(part(as_value(weight)));
  }
};

}  // namespace detail

/// `nn.MultiheadAttention(Size, Heads, batch_first=True)`. `attention(x)` takes [tokens, Size] to
/// the same shape, and `attention(query, key, value)` gives the query's shape. Neither returns the
/// attention weights. The options are `Dropout<p>`, `Causal` and `NoBias`.
template <std::size_t Size, std::size_t Heads, class... Options>
class MultiheadAttention : public Module<MultiheadAttention<Size, Heads, Options...>> {
  using Drop = typename detail::FindOption<detail::IsDropout, Dropout<0.0>, Options...>::type;
  static constexpr bool causal = detail::has_option<Causal, Options...>,
                        has_bias = !detail::has_option<NoBias, Options...>;
  static constexpr bool is_sound = Heads > 0 && Size % (Heads > 0 ? Heads : 1) == 0 &&
                                   std::size_t{causal} + !has_bias +
                                           (detail::IsDropout<Options>::value || ...) ==
                                       sizeof...(Options);

 public:
  using Input = detail::NeedsShape;

  constexpr void members(auto visit) const {
    in_.list(visit, "in_proj_weight", "in_proj_bias");
    out_.list(visit, "out_proj.weight", "out_proj.bias");
  }

  template <class S>
  constexpr Value<S> forward(Value<S> x) const {
    if constexpr (suits<S, S, S>()) {
      const auto [q, k, v] = chunk<3, -1>(in_.apply(x));
      return attend(q, k, v);
    } else {
      return refuse(x, x, x);
    }
  }

  template <class Q, class K, class V>
  constexpr auto forward(Value<Q> query, Value<K> key, Value<V> value) const {
    if constexpr (suits<Q, K, V>()) {
      const auto q = in_.template apply<0, 1>(query);
      const auto k = in_.template apply<1, 1>(key);
      return attend(q, k, in_.template apply<2, 1>(value));
    } else {
      return refuse(query, key, value);
    }
  }

 private:
  /// A query may be a Parameter, which all samples share.
  template <class S, class Kind = Shape<>>
  using Tokens = typename Kind::template With<S::rank == 2 ? S::rows : 1, Size>;
  template <class Q>
  using Query = Tokens<Q, std::conditional_t<Q::batched, Shape<>, Unbatched<>>>;

  template <class Q, class K, class V>
  static constexpr bool suits() {
    return is_sound && std::is_same_v<Q, Query<Q>> && std::is_same_v<K, Tokens<K>> &&
           std::is_same_v<V, K>;
  }

  template <class Q, class K, class V>
  constexpr Value<Q> refuse(Value<Q> query, Value<K>, Value<V>) const {
    detail::Tracer& tracer = *query.tracer;
    const std::size_t member = in_.weight.member;
    if (!is_sound) tracer.reject<fault::WrongAttention<MultiheadAttention>>(member);
    if (!std::is_same_v<Q, Query<Q>>)
      tracer.reject<fault::WrongSize<MultiheadAttention, Query<Q>, Q>>(member);
    if (!std::is_same_v<K, Tokens<K>>)
      tracer.reject<fault::WrongSize<MultiheadAttention, Tokens<K>, K>>(member);
    tracer.reject<fault::WrongSize<MultiheadAttention, K, V>>(member);
    return query;
  }

  /// [tokens, Size] as [tokens, Heads, Size / Heads].
  template <class S>
  static constexpr auto heads(Value<S> x) {
    return detail::reshaped_to<typename S::template With<S::rows, Heads, Size / Heads>>(x);
  }

  template <class Q, class K>
  static constexpr auto mix(Value<Q> q, Value<K> k, Value<K> v) {
    const auto queries = transpose<-3, -2>(heads(q * detail::root_of_ratio(Heads, Size)));
    auto scores = matmul(queries, permute<-2, -1, -3>(heads(k)));
    if constexpr (causal) scores = detail::CausalMask<Q::rows, K::rows>{}(scores);
    const auto shares = detail::dropped<Drop>(softmax(scores));
    const auto mixed = matmul(shares, transpose<-3, -2>(heads(v)));
    return detail::reshaped_to<Tokens<Q>>(transpose<-3, -2>(mixed));
  }

  template <class Q, class K>
  constexpr auto attend(Value<Q> q, Value<K> k, Value<K> v) const {
    using Name = std::conditional_t<causal, detail::named::causal_attention<Heads>,
                                    detail::named::attention<Heads>>;
    return out_.apply(
        detail::record_composite<Name>(detail::none, [&] { return mix(q, k, v); }, q, k, v));
  }

  detail::Projection<Size, 3, XavierUniform, has_bias> in_{};
  detail::Projection<Size, 1, DefaultInit, has_bias> out_{};
};

}  // namespace tautnn
