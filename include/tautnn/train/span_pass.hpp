// `trainer.forward` and `evaluate` on spans and arrays.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "tautnn/infer/indices.hpp"
#include "tautnn/support/flattened.hpp"
#include "tautnn/train/prediction.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Whether `x` holds `rows` samples for input `K`, and at least one. Reports if not.
template <std::size_t K, class Step, class X>
TAUTNN_INLINE bool check_samples(const Step& step, const X& x, std::size_t rows) {
  constexpr std::size_t width = InputShape<typename Step::Net, K>::size;
  if constexpr (fixed_count<X> % width != 0 && is_sound<typename Step::Net>) {
    static_cast<void>(&fault::wrong_sample<std::array<typename Step::T, width>, X>);
  }
  const std::size_t given = flattened(x).size;
  if (rows > 0 && given == rows * width) return true;
  if constexpr (K == 0) {
    step.report(misuse("%s expects [rows, %.0f] values, but got %.0f", "forward()", width, given));
  } else {
    step.report(misuse("%s expects [%.0f, %.0f] values as input %.0f, but got %.0f", "forward()",
                       rows, width, K, given));
  }
  return false;
}

template <std::size_t K, class Step, class X>
TAUTNN_INLINE bool write_samples(Step& step, const X& x) {
  using Net = typename Step::Net;
  using Backend = typename Step::Backend;
  const auto samples = flattened(x);
  const auto to = step.state.at(Step::Offsets::template input<K>);
  Backend::write(to, samples.size, samples);
  return index_limit<Net, K> == none ||
         Backend::read(to, samples.size, [&](const typename Step::T* host) {
           return check_indices<Net, K>(host, samples.size, step.report);
         });
}

template <bool Trains, class Step, std::size_t... K, class... Xs>
auto pass_on_spans(Step& step, PassOptions options, std::index_sequence<K...>, const Xs&... xs) {
  using Net = typename Step::Net;
  using Engine = typename Step::Backend::Engine;
  using Handle = PassHandle<Step, Engine, Trains>;
  step.report = call_misuse_handler;
  const std::size_t counts[] = {flattened(xs).size...};
  const std::size_t rows = counts[0] / InputShape<Net>::size;
  // The samples of a time series are the steps of one sequence.
  const auto size = InputShape<Net>::timed ? BatchSize{1, rows} : BatchSize{rows};
  const auto fill = [&] { return (write_samples<K>(step, xs) && ...); };
  const Handle handle = (check_samples<K>(step, xs, rows) && ...)
                            ? step.template forward<Engine, Trains>(size, options.carry_state, fill)
                            : Handle{};
  return predictions_of<Net>([&](auto k) TAUTNN_LAMBDA {
    using Out = OutputShape<Net, k>;
    return SpanPrediction<Handle, k>{{handle, size.template samples<Out>() * Out::size}};
  });
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
