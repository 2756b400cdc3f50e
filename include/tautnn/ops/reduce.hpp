// Sums, means and maxima along axes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/graph/map.hpp"
#include "tautnn/ops/axes.hpp"
#include "tautnn/ops/pooling.hpp"
#include "tautnn/ops/runs.hpp"

namespace tautnn {

/// After the axes of a reduction, it leaves them with size 1: `mean<-1, keepdim>(x)`.
enum class KeepDim : std::uint8_t { yes };
inline constexpr KeepDim keepdim = KeepDim::yes;

namespace detail::named {
// NOLINTBEGIN(readability-identifier-naming)
struct sum;
struct mean;
struct amax;
struct argmax;
// NOLINTEND(readability-identifier-naming)
}  // namespace detail::named

namespace detail {

/// The sum of each row, or of everything. It is a map, so that the maps before it need no memory.
template <bool Averages>
struct SumOfMap : Map<SumOfMap<Averages>> {
  static constexpr bool linear = true, averages = Averages;
  static TAUTNN_FN auto value(auto x) { return x; }
};

template <bool Averages, class Out, class S>
constexpr Value<Out> record_sum(Value<S> x, Spans result, std::size_t columns) {
  Step step = step_of<SumOfMap<Averages>, S>;
  step.size = Out::size;
  step.batched = Out::batched;
  step.timed = Out::timed;
  step.columns = columns;
  step.map.result = result;
  return {x.tracer, x.tracer->append(step, none, x.id), x.channels_last};
}

/// Reduction `Name` over runs of `Count` rows of `Width`, or with a `Count` of 0 over the steps.
template <class Name, class Out, std::size_t Count, std::size_t Width>
struct ReduceRuns : AxisOp<ReduceRuns<Name, Out, Count, Width>, Out> {
  static constexpr bool finds_maximum = std::is_same_v<Name, named::amax>,
                        finds_place = std::is_same_v<Name, named::argmax>,
                        averages = std::is_same_v<Name, named::mean>;
  static constexpr std::size_t seen_columns[2] = {Width, Width};
  static constexpr unsigned constant_operands = finds_place;
  static constexpr bool causal = Count > 0;
  template <class>
  using Temporary =
      std::conditional_t<finds_maximum, Scratch<PerSample<Out::size / Width, Width>>, Scratch<>>;

  static constexpr void forward(auto pass, auto x, auto y) {
    using R = decltype(runs(pass));
    if constexpr (finds_maximum || finds_place)
      pass.assign(y, gather(LargestInRun<R, finds_place>{runs(pass)}, x));
    else
      pass.assign(y, gather(SumOfRun<R, averages>{runs(pass)}, x));
  }

  static constexpr void backward(auto pass, auto x, auto y) {
    using R = decltype(runs(pass));
    if constexpr (finds_maximum) {  // As in PyTorch, ties share the gradient.
      const auto shares = ops::rows_from(get<0>(pass.temporary()), 0, y.rows);
      pass.assign(shares, y.grad() / gather(CountInRun<R>{runs(pass)}, x, y));
      pass.assign(x.grad(), gather(ToLargestInRun<R>{runs(pass)}, x, y, shares));
    } else {
      pass.assign(x.grad(), gather(SpreadOverRun<R, averages>{runs(pass)}, y.grad()));
    }
  }

 private:
  static constexpr auto runs([[maybe_unused]] const auto& pass) {
    if constexpr (Count == 0)
      return Runs<std::size_t, std::size_t>{pass.steps, pass.sequences};
    else
      return Runs<Index<Count>>{};
  }
};

template <class Name>
inline constexpr bool adds_up =
    std::is_same_v<Name, named::sum> || std::is_same_v<Name, named::mean>;

/// Leaves `Axis` with size 1.
template <class Name, std::size_t Axis, class S>
constexpr auto reduced_along(Value<S> x) {
  using Out = Resized<S, Axis, 1>;
  constexpr std::size_t count = S::extents[Axis];
  return with_stride<Axis>(x, [&]([[maybe_unused]] auto stride) {
    if constexpr (adds_up<Name> && count == 1)
      return x;
    else if constexpr (adds_up<Name> && stride == 1)
      return record_sum<std::is_same_v<Name, named::mean>, Out>(x, Spans::one_column, count);
    else
      return record<ReduceRuns<Name, Out, count, stride>>(none, x);
  });
}

/// Reduces the axes whose bits are in `Axes`, from `End` down. Bit 0 is the batch's, or the first
/// of a value that has none.
template <class Name, unsigned Axes, bool Keeps, std::size_t End, class S>
constexpr auto reduced(Value<S> x) {
  if constexpr (End > 0) {
    if constexpr ((Axes >> (End - 1 + leading_axes<S>)&1) == 0)
      return reduced<Name, Axes, Keeps, End - 1>(x);
    else if constexpr (Keeps)
      return reduced<Name, Axes, Keeps, End - 1>(reduced_along<Name, End - 1>(x));
    else
      return reduced<Name, Axes, Keeps, End - 1>(
          squeezed<End - 1>(reduced_along<Name, End - 1>(x)));
  } else if constexpr (!S::timed || (Axes & 2) == 0) {
    return x;
  } else {
    const auto y = [&] {
      // That op can take a long sequence in pieces.
      if constexpr (std::is_same_v<Name, named::mean> && S::rank == 1)
        return GlobalAvgPool{}(x);
      else
        return record<ReduceRuns<Name, SizesOn<Shape<>, S>, 0, S::size>>(none, x);
    }();
    if constexpr (Keeps)
      return reshaped_to<WithAxis<SizesOn<Shape<>, S>, 0>>(y);
    else
      return y;
  }
}

/// A reduction's name in signatures: its axes from the front.
template <class Name, unsigned Axes>
struct Reduction : BuiltIn<Reduction<Name, Axes>> {
  static constexpr Text label() {
    Text axes;
    for (unsigned axis = 0; axis < 32; ++axis) {
      if ((Axes >> axis & 1) != 0) axes << (axes.size > 0 ? ", " : "") << axis;
    }
    return Axes == 0 ? layer_label(type_name<Name>) : layer_label(type_name<Name>, axes.view());
  }
};

/// A bit for each of the axes, or 0 if one is wrong or repeated.
template <class S, auto... Arguments>
constexpr unsigned axis_bits() {
  unsigned bits = 0;
  bool sound = true;
  [[maybe_unused]] const auto add = [&]<class A>([[maybe_unused]] A argument) {
    if constexpr (!std::is_same_v<A, KeepDim>) {
      const auto axis = static_cast<int>(argument);
      sound = sound && !std::is_same_v<A, bool> &&
              (own_axis<S>(axis) != none || is_time_axis<S>(axis)) &&
              (bits >> from_front<S>(axis) & 1) == 0;
      if (sound) bits |= 1U << from_front<S>(axis);
    }
  };
  (add(Arguments), ...);
  return sound ? bits : 0;
}

/// For errors.
template <class Name, auto... Arguments>
struct Over;

template <class Name, auto... Arguments, class S>
constexpr auto record_reduction(Value<S> x) {
  constexpr unsigned axes = axis_bits<S, Arguments...>();
  constexpr bool keeps = (std::is_same_v<std::remove_const_t<decltype(Arguments)>, KeepDim> || ...);
  using Named = Reduction<Name, axes>;
  if constexpr (axes != 0) {
    return record_composite<Named>(none, [&] { return reduced<Name, axes, keeps, S::rank>(x); }, x);
  } else if constexpr (sizeof...(Arguments) == 0 && adds_up<Name>) {
    if (S::batched && !x.tracer->in_loss) reject<fault::WholeBatch<Name, S>>(x);
    const std::size_t columns = x.channels_last ? extent_of<S, 0> : S::columns;
    return record_composite<Named>(
        none,
        [&] {
          return record_sum<std::is_same_v<Name, named::mean>, Unbatched<>>(x, Spans::one_element,
                                                                            columns);
        },
        x);
  } else {
    return rejected<fault::WrongAxis<Over<Name, Arguments...>, S>>(x);
  }
}

}  // namespace detail

/// `x.sum(Axes...)`: `sum<1>(x)`, `sum<2, 3, keepdim>(x)`. Without axes it is the sum of
/// everything, which a loss may take over the whole batch.
template <auto... Axes, class S>
constexpr auto sum(Value<S> x) {
  return detail::record_reduction<detail::named::sum, Axes...>(x);
}

/// `x.mean(Axes...)`, like `sum`.
template <auto... Axes, class S>
constexpr auto mean(Value<S> x) {
  return detail::record_reduction<detail::named::mean, Axes...>(x);
}

/// `x.amax(Axes...)`: the largest element. NaN comes through.
template <auto... Axes, class S>
constexpr auto amax(Value<S> x) {
  return detail::record_reduction<detail::named::amax, Axes...>(x);
}

/// `x.argmax(Axis)`: the first position of the largest element, as a whole number.
template <int Axis, KeepDim... Keeps, class S>
constexpr auto argmax(Value<S> x) {
  return detail::record_reduction<detail::named::argmax, Axis, Keeps...>(x);
}

}  // namespace tautnn
