// The calls that give a Stream its signal.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "tautnn/infer/history.hpp"
#include "tautnn/infer/single_sample.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The calls of a Stream, `Self`, which gives `run`. Each takes the network's inputs in order, and
/// a `Workspace` may follow.
template <class Self, class Net, class T, class = InputNumbers<Net>, class = OutputNumbers<Net>>
class StreamCalls;

template <class Self, class Net, class T, std::size_t... K, std::size_t... J>
class StreamCalls<Self, Net, T, std::index_sequence<K...>, std::index_sequence<J...>> {
  using Addresses = SampleAddresses<Net, T>;
  using Prediction = Returned<Net, OutputArray<Net, T, J>...>;

 public:
  /// One step. It gives a std::array, or a std::tuple of those if the network returns one.
  Prediction step(const InputArray<Net, T, K>&... x) noexcept {
    if constexpr (fits_stack<Net, T>())
      return one_step(x...);
    else
      return {};
  }

  Prediction step(const InputArray<Net, T, K>&... x, Workspace<Net, T>& workspace) noexcept {
    return one_step(x..., workspace);
  }

  /// Any number of steps, with their features interleaved: a span for each input, and then one for
  /// each output. An output may be an input itself, unless a step has more values in it.
  void process(Each<std::span<const T>, K>... x, Each<std::span<T>, J>... y) noexcept {
    if constexpr (fits_stack<Net, T>()) all_steps({{x...}, {y...}});
  }

  void process(Each<std::span<const T>, K>... x, Each<std::span<T>, J>... y,
               Workspace<Net, T>& workspace) noexcept {
    all_steps({{x...}, {y...}}, workspace);
  }

  /// Runs silence through the whole receptive field, so that a signal starts without a click.
  void prewarm() noexcept { prewarm(steps_to_settle()); }
  void prewarm(Workspace<Net, T>& workspace) noexcept { prewarm(steps_to_settle(), workspace); }

  /// Runs `steps` of silence.
  void prewarm(std::size_t steps) noexcept {
    if constexpr (fits_stack<Net, T>()) silence(steps);
  }
  void prewarm(std::size_t steps, Workspace<Net, T>& workspace) noexcept {
    silence(steps, workspace);
  }

  // Any other call on arrays or spans is one short error.

  template <class... Arguments>
    requires(sizeof...(Arguments) > 0 &&
             !suit<void(Each<std::span<const T>, K>..., Each<std::span<T>, J>...),
                   Workspace<Net, T>&, Arguments...>)
  void process(Arguments&&...) noexcept {
    if constexpr (is_sound<Net>) static_cast<void>(&fault::wrong_spans<sizeof...(K), sizeof...(J)>);
  }

  template <class First, class... Rest>
    requires(is_array_or_span<std::remove_cvref_t<First>> &&
             !suit<void(const InputArray<Net, T, K>&...), Workspace<Net, T>&, First, Rest...>)
  Prediction step(First&&, Rest&&...) noexcept {
    refuse_arguments<Net>(Inputs<InputArray<Net, T, K>...>{},
                          Inputs<std::remove_cvref_t<First>, std::remove_cvref_t<Rest>...>{});
    return {};
  }

 private:
  template <class... Given>
  TAUTNN_INLINE Prediction one_step(const InputArray<Net, T, K>&... x, Given&... workspace) {
    Prediction y{};
    Addresses sample{{x.data()...}, {output_in<Net, J>(y).data()...}};
    if (sample.has_sound_indices(1)) run_steps(sample, 1, workspace...);
    return y;
  }

  template <class... Given>
  TAUTNN_INLINE void all_steps(const CallersSpans<Net, T>& spans, Given&... workspace) {
    const std::size_t steps = spans.are_empty() ? 0 : spans.template count_samples<true>();
    run_steps(spans.addresses(), steps, workspace...);
  }

  std::size_t steps_to_settle() const {
    if constexpr (receptive_field<Net> == unbounded) static_cast<void>(&fault::never_settles<Net>);
    // More silence changes nothing, and blocks are faster from the start of a register.
    constexpr std::size_t least = receptive_field<Net> - 1,
                          unit = runs_in_blocks<Net> ? kernels::blocks::most_steps : 1;
    const auto end = static_cast<const Self&>(*this).position_ + least;
    return least + static_cast<std::size_t>((unit - end % unit) % unit);
  }

  template <class... Given>
  void silence(std::size_t steps, Given&... workspace) {
    constexpr std::size_t in = std::max({InputShape<Net, K>::size...}),
                          out = std::max({OutputShape<Net, J>::size...});
    constexpr std::size_t most = runs_in_blocks<Net> && in + out * sizeof...(J) <= 16 ? 64 : 1;
    const T zeros[most * in] = {};
    T unused[sizeof...(J)][most * out];
    for (std::size_t done = 0; done < steps; done += most) {
      run_steps({{Each<const T*, K>{&zeros[0]}...}, {&unused[J][0]...}},
                std::min(most, steps - done), workspace...);
    }
  }

  // Steps and blocks share one copy of the code, so they round alike.
  TAUTNN_ONE_COPY TAUTNN_FLATTEN void run_steps(Addresses first, std::size_t steps) noexcept {
    Workspace<Net, T> workspace;
    static_cast<Self&>(*this).run(first, steps, workspace, InputNumbers<Net>{});
  }

  TAUTNN_ONE_COPY TAUTNN_FLATTEN void run_steps(Addresses first, std::size_t steps,
                                                Workspace<Net, T>& workspace) noexcept {
    static_cast<Self&>(*this).run(first, steps, workspace, InputNumbers<Net>{});
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
