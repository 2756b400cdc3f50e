// Padding.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tautnn/graph/number.hpp"
#include "tautnn/ops/resample.hpp"

namespace tautnn {

/// What `pad` adds: a number, the mirror image without the edge, or copies of the edge.
enum class PadMode : std::uint8_t { constant, reflect, replicate };

namespace detail {

template <std::size_t From, std::size_t Before, std::size_t After, PadMode Mode, class Fill>
struct Padded {
  static constexpr std::size_t from = From, to = Before + From + After, last = From - 1;
  static constexpr double fill = Fill::fill;
  static constexpr bool fills = Mode == PadMode::constant;

  static TAUTNN_FN std::size_t source(std::size_t j) {
    const std::size_t inside = j - Before;  // In the padding before, it wraps around.
    if (inside < From || fills) return inside < From ? inside : none;
    if (Mode == PadMode::replicate) return j > Before ? last : 0;
    return j > Before ? 2 * last - inside : Before - j;
  }

  template <class V>
  static TAUTNN_FN V sum_of_copies(std::size_t p, V zero, const auto& term) {
    V sum = term(Before + p);
    if constexpr (Mode == PadMode::reflect) {
      if (p != 0 && p <= Before) sum = sum + term(Before - p);
      if (p != last && last - p <= After) sum = sum + term(Before + 2 * last - p);
    } else if constexpr (Mode == PadMode::replicate) {
      if (p == 0) sum = sum + ops::sum_of(Index<Before>{}, zero, term);
      if (p == last) {
        sum = sum + ops::sum_of(Index<After>{}, zero,
                                [&](std::size_t j) TAUTNN_LAMBDA { return term(to - 1 - j); });
      }
    }
    return sum;
  }
};

/// The arguments of `pad`, which are also its name in signatures.
template <auto... Arguments>
struct Pad : BuiltIn<Pad<Arguments...>> {
  template <class Wanted>
  static constexpr Wanted given(Wanted otherwise) {
    (
        [&] {
          using Given = std::remove_cvref_t<decltype(Arguments)>;
          if constexpr (!std::is_integral_v<Given> && std::is_convertible_v<Given, Wanted>)
            otherwise = Arguments;
        }(),
        ...);
    return otherwise;
  }

  static constexpr PadMode mode = given(PadMode::constant);
  static constexpr double fill = given(Number{0.0}).value();
  /// The arguments that are a mode or a number to fill with.
  static constexpr std::size_t settings = ((std::is_convertible_v<decltype(Arguments), PadMode> ||
                                            (!std::is_integral_v<decltype(Arguments)> &&
                                             std::is_convertible_v<decltype(Arguments), Number>)) +
                                           ... + 0);
  static constexpr std::size_t count = (std::is_integral_v<decltype(Arguments)> + ... + 0);
  static constexpr auto amounts = [] {
    std::array<long long, count> found{};
    [[maybe_unused]] std::size_t next = 0;
    (
        [&] {
          if constexpr (std::is_integral_v<decltype(Arguments)>) found[next++] = Arguments;
        }(),
        ...);
    return found;
  }();

  template <class S>
  static constexpr bool suits() {
    if (settings > 1 || count + settings != sizeof...(Arguments)) return false;
    if (count == 0 || count % 2 != 0 || count / 2 > S::rank) return false;
    for (std::size_t i = 0; i != count; ++i) {
      const auto extent = static_cast<long long>(S::extents[S::rank - 1 - i / 2]);
      if (amounts[i] < 0 || (mode == PadMode::reflect && amounts[i] >= extent)) return false;
    }
    return true;
  }

  static constexpr Text label() {
    Text text = Text{} << "pad(";
    for (const long long amount : amounts) text << amount << ", ";
    if (mode == PadMode::reflect) return text << "reflect)";
    if (mode == PadMode::replicate) return text << "replicate)";
    // A label has no digits for these, such as minus infinity before a maximum.
    if (math::is_nan(fill) || math::abs(fill) > 1e18)
      return text << (fill < 0 ? "-large)" : "large)");
    return text << fill << ")";
  }

  template <std::size_t Pair = 0, class S>
  static constexpr auto apply(Value<S> x) {
    if constexpr (2 * Pair == count) {
      return x;
    } else if constexpr (amounts[2 * Pair] == 0 && amounts[2 * Pair + 1] == 0) {
      return apply<Pair + 1>(x);
    } else {
      constexpr std::size_t axis = S::rank - 1 - Pair;
      using Pick = Padded<S::extents[axis], amounts[2 * Pair], amounts[2 * Pair + 1], mode, Pad>;
      return apply<Pair + 1>(resampled<axis, Pick>(x));
    }
  }
};

}  // namespace detail

/// `F.pad`: amounts before and after the last axis, then for the axis before it, and so on. A mode
/// or a number to fill with may follow: `pad<1, 2>(x)`, `pad<1, 1, 2, 2, PadMode::reflect>(x)`,
/// `pad<0, 3, Number{-1.5}>(x)`.
template <auto... Arguments, class S>
constexpr auto pad(Value<S> x) {
  using Pad = detail::Pad<Arguments...>;
  if constexpr (Pad::template suits<S>()) {
    return detail::record_composite<Pad>(detail::none, [&] { return Pad::apply(x); }, x);
  } else {
    return detail::rejected<fault::OutOfRange<Pad, S>>(x);
  }
}

}  // namespace tautnn
