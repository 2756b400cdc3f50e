// The numbers in an optimizer's formulas, which the device works out from its own count of steps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include "tautnn/cuda/guard.hpp"
#include "tautnn/train/optimizers/step_number.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// One thread that checks the gradients, counts the step and writes its factors.
template <class T, class Optimizer>
struct BeginUpdate {
  GuardOnDevice guard;
  const T* checksum;
  const Optimizer* optimizer;
  RisingPower* powers;
  T* factors;

  TAUTNN_FN void operator()(std::size_t) const {
    if (!guard.expect_finite(*checksum, Guard::Subject::gradient)) return;
    const auto exact = optimizer->factors(StepNumber{++*guard.steps, powers});
    for (std::size_t i = 0; i < exact.size(); ++i) factors[i] = static_cast<T>(exact[i]);
  }
};

template <class T>
class UpdateFactors {
 public:
  template <class Optimizer>
  void compute(DeferredGuard& guard, thrust::device_ptr<T> checksum, const Optimizer& optimizer) {
    static_assert(count<Optimizer> <= most_factors && Optimizer::state_slots <= most_powers);
    for_each_index(
        1, BeginUpdate<T, Optimizer>{
               guard.on_device(), checksum.get(), settings_.holding(optimizer),
               reinterpret_cast<RisingPower*>(powers_.data().get()), factors_.data().get()});
    guard.count_step();
  }

  /// Each as a matrix of one element.
  template <class Optimizer>
  auto matrices() const {
    std::array<ops::Matrix<thrust::device_ptr<const T>, Index<1>, Index<1>>, count<Optimizer>> all;
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = {thrust::device_ptr<const T>{factors_.data().get() + i}, {}, {}, {}};
    return all;
  }

 private:
  template <class Optimizer>
  static constexpr std::size_t count =
      std::tuple_size_v<decltype(std::declval<Optimizer>().factors(StepNumber{}))>;
  static constexpr std::size_t most_factors = 8, most_powers = 3;

  Mirror settings_;
  /// Zeros are a sound RisingPower: the power of 0.
  Buffer<std::uint64_t> powers_{most_powers * sizeof(RisingPower) / sizeof(std::uint64_t)};
  Buffer<T> factors_{most_factors};
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
