// What `model(x)` returns: a Tensor that knows whether it holds probabilities.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/layers/probabilities.hpp"
#include "tautnn/support/xtensor.hpp"

namespace tautnn::detail {

/// A `Tensor` in every way, except that nothing takes it for logits. xtensor accepts a subclass as
/// an expression only in this form: a template with its base as the one argument.
template <class Base>
struct ProbabilityTensor : Base {
  static constexpr bool from_sigmoid_or_softmax = true;

  ProbabilityTensor() = default;
  ProbabilityTensor(Base values) : Base(std::move(values)) {}
  using Base::Base;

  template <Expression E>
  ProbabilityTensor& operator=(const E& values) {
    Base::operator=(values);
    return *this;
  }
};

/// What a batch gives as output `J`.
template <class Net, std::size_t J, class Base>
using OutputTensor =
    std::conditional_t<gives_probabilities<Net, J>(), ProbabilityTensor<Base>, Base>;

}  // namespace tautnn::detail

namespace xt {

/// xtensor's own would want the subclass back from an assignment to the base.
template <class Base>
auto noalias(tautnn::detail::ProbabilityTensor<Base>& values) noexcept {
  return noalias(static_cast<Base&>(values));
}

}  // namespace xt

template <class Base>
struct xt::xcontainer_inner_types<tautnn::detail::ProbabilityTensor<Base>>
    : xt::xcontainer_inner_types<Base> {};

template <class Base>
struct xt::xiterable_inner_types<tautnn::detail::ProbabilityTensor<Base>>
    : xt::xiterable_inner_types<Base> {};
