// Filling in missing values as part of the network, so that it is saved and deployed with the
// weights.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tautnn/ops/arithmetic.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn {

/// What fills a column's gaps. These are the strategies of scikit-learn's SimpleImputer.
enum class Imputation : std::uint8_t { mean, median, most_frequent };

namespace detail {

struct FillGaps : Map<FillGaps> {
  static constexpr unsigned constant_operands = 0b10;

  template <class V>
  static TAUTNN_FN V value(V x, V fill) {
    return math::if_nan(x, fill, x);
  }
  template <class V>
  static TAUTNN_FN V slope(V x, V) {
    return math::if_nan(x, math::constant<V>(0), math::constant<V>(1));
  }
};

template <class L>
concept IsImputer = IsBuiltIn<L> && requires { L::strategy; };

/// Whether the network has an `Impute`, so that a NaN in its input explains no failure.
template <class Net>
inline constexpr bool takes_gaps = [] {
  for (const StoredTensor& tensor : layout<Net>.tensors) {
    if (tensor.state.init.kind == Init::Kind::unfitted &&
        tensor.state.name == std::string_view{"fill"})
      return true;
  }
  return false;
}();

}  // namespace detail

/// A first layer that replaces each NaN among `N` features by a value that `fit_scalers` takes from
/// the training data. A scaler may follow: `Sequential<Impute<8>, Standardize<8>, Linear<8, 2>>`.
template <std::size_t N, Imputation Strategy = Imputation::mean>
struct Impute : detail::Composite<Impute<N, Strategy>> {
  static constexpr Imputation strategy = Strategy;

  using Input = Shape<N>;
  template <class S>
  using Expects = typename S::template WithColumns<N>;

  static constexpr std::array state{State{"fill", {N}, Init::unfitted(), Role::buffer}};
  static constexpr auto label() { return layer_label("Impute", N); }

  static constexpr auto compose(auto x, auto fill) {
    return detail::apply_map<detail::FillGaps>(x, fill);
  }
};

}  // namespace tautnn
