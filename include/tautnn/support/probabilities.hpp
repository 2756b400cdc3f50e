// Results whose type says that they are probabilities.
#pragma once

namespace tautnn::detail {

/// Whether `X` came from a network that ends in Sigmoid or Softmax, or is a view of such a result.
template <class X>
constexpr bool holds_probabilities() {
  if constexpr (requires { X::from_sigmoid_or_softmax; }) {
    return X::from_sigmoid_or_softmax;
  } else if constexpr (requires { typename X::xexpression_type; }) {
    return holds_probabilities<typename X::xexpression_type>();
  } else if constexpr (requires { typename X::storage_type; }) {
    return holds_probabilities<typename X::storage_type>();
  } else {
    return false;
  }
}

}  // namespace tautnn::detail
