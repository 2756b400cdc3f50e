// An int8 network over weights that something else owns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "tautnn/infer/model.hpp"
#include "tautnn/int8/exported.hpp"
#include "tautnn/int8/run.hpp"

namespace tautnn {

/// Inputs and outputs count, for the calls that convert them.
template <class Net>
inline constexpr std::size_t scratch_bytes<Net, std::int8_t> =
    detail::int8::accepted<Net> ? detail::int8::task_plan<Net>.arena : 0;

/// In this processor's order.
template <class Net>
inline constexpr std::size_t weight_bytes<Net, std::int8_t> =
    detail::int8::accepted<Net>
        ? 4 * (detail::int8::words_before<Net, detail::int8::native_target> +
               detail::int8::task_plan<Net>.floats)
        : 0;

template <class Net>
struct Workspace<Net, std::int8_t> {
  static constexpr std::size_t size = std::max<std::size_t>(scratch_bytes<Net, std::int8_t>, 1);
  alignas(detail::int8::arena_alignment) unsigned char values[size];
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// What takes xtensor expressions. If this type is incomplete, include <tautnn/tautnn.hpp>.
template <class Net>
struct Int8Batches;

/// Whether the value of task `T` has a Quantization for callers. A compile error if not.
template <class Net, std::size_t T>
constexpr bool takes_int8() {
  if constexpr (T < input_count<Net> && index_limit<Net, T> != none) {
    static_cast<void>(&fault::int8_indices<Net>);
    return false;
  } else if constexpr (IsFakeQuantized<Net> && task_plan<Net>.tasks[T].gives_floats) {
    static_cast<void>(&fault::int8_edge_not_stated<Net>);
    return false;
  } else {
    return true;
  }
}

/// The calls on arrays and spans. Those on int8s are templates, so that a list in braces is floats.
template <class Net, class = InputNumbers<Net>, class = OutputNumbers<Net>>
class Calls;

template <class Net, std::size_t... K, std::size_t... J>
class Calls<Net, std::index_sequence<K...>, std::index_sequence<J...>> {
  using Room = Workspace<Net, Byte>;
  template <class T>
  using Result = Returned<Net, OutputArray<Net, T, J>...>;

  template <class T, class... Arguments>
  static constexpr bool are_spans_of =
      suit<void(Each<std::span<const T>, K>..., Each<std::span<T>, J>...), Room&, Arguments...>;
  template <class T, class... Arguments>
  static constexpr bool are_arrays_of =
      suit<void(const InputArray<Net, T, K>&...), Room&, Arguments...>;

 public:
  template <class... Arguments>
  static constexpr bool are_spans =
      are_spans_of<float, Arguments...> || are_spans_of<Byte, Arguments...>;

  using Sample = typename Bundle<(sizeof...(K) > 1), InputArray<Net, float, K>...>::type;
  using Prediction = Result<float>;

  // One sample, as a std::array for each input.
  // clang-format off
  Prediction operator()(const InputArray<Net, float, K>&... x) const noexcept { return predict<float>(x...); }
  Prediction operator()(const InputArray<Net, float, K>&... x, Room& workspace) const noexcept { return predict<float>(x..., workspace); }
  template <class T = Byte>
  Result<T> operator()(const InputArray<Net, Byte, K>&... x) const noexcept { return predict<T>(x...); }
  template <class T = Byte>
  Result<T> operator()(const InputArray<Net, Byte, K>&... x, Room& workspace) const noexcept { return predict<T>(x..., workspace); }
  // clang-format on

  // Any number of samples: a span for each input, and then one for each output.

  void operator()(Each<std::span<const float>, K>... x,
                  Each<std::span<float>, J>... y) const noexcept {
    predict_each<float>({{x...}, {y...}});
  }

  void operator()(Each<std::span<const float>, K>... x, Each<std::span<float>, J>... y,
                  Room& workspace) const noexcept {
    predict_each<float>({{x...}, {y...}}, workspace);
  }

  template <class T = Byte>
  void operator()(Each<std::span<const Byte>, K>... x,
                  Each<std::span<Byte>, J>... y) const noexcept {
    predict_each<T>({{x...}, {y...}});
  }

  template <class T = Byte>
  void operator()(Each<std::span<const Byte>, K>... x, Each<std::span<Byte>, J>... y,
                  Room& workspace) const noexcept {
    predict_each<T>({{x...}, {y...}}, workspace);
  }

  /// Any other call on arrays or spans is one short error.
  template <class First, class... Rest>
    requires(is_array_or_span<std::remove_cvref_t<First>> && !are_spans<First, Rest...> &&
             !are_arrays_of<float, First, Rest...> && !are_arrays_of<Byte, First, Rest...>)
  auto operator()(First&&, Rest&&...) const noexcept {
    using Given = std::remove_cvref_t<First>;
    using T = std::conditional_t<std::is_same_v<typename Given::value_type, Byte>, Byte, float>;
    refuse_arguments<Net>(Inputs<InputArray<Net, T, K>...>{},
                          Inputs<Given, std::remove_cvref_t<Rest>...>{});
    return Result<T>{};
  }

  /// A batch of floats: an xtensor expression for each input. Needs <tautnn/tautnn.hpp>.
  template <Batch E, class... Rest>
    requires(!are_spans<const E&, Rest...>)
  auto operator()(const E& x, Rest&&... rest) const {
    return Int8Batches<Net>::predict(*this, x, rest...);
  }

  /// What the int8s of input `Number` stand for.
  template <std::size_t Number = 0>
    requires(Number < sizeof...(K))
  constexpr Quantization input_quantization() const noexcept {
    return quantization_at<Number>();
  }

  template <std::size_t Number = 0>
    requires(Number < sizeof...(J))
  constexpr Quantization output_quantization() const noexcept {
    return quantization_at<output_task(Number)>();
  }

  /// The weights, as the engine addresses them.
  constexpr const Program<Net>& program() const noexcept { return program_; }

  /// False for a Model that has no weights, which it reports.
  TAUTNN_INLINE constexpr bool is_ready(MisuseHandler report) const {
    if (program_.has_weights) return true;
    report(
        misuse("%s has no weights; it was moved from, or is yet to be loaded", "the int8 model"));
    return false;
  }

 protected:
  constexpr explicit Calls(Program<Net> program) noexcept : program_(program) {}
  constexpr void point_at(Program<Net> program) noexcept { program_ = program; }

 private:
  static constexpr std::size_t output_task([[maybe_unused]] std::size_t j) {
    if constexpr (has_plan<Net>) return task_plan<Net>.outputs[j];
    return 0;
  }

  template <std::size_t T>
  constexpr Quantization quantization_at() const {
    if constexpr (has_plan<Net>) {
      if (takes_int8<Net, T>() && is_ready(call_misuse_handler))
        return quantization_of<Net, T>(program_.floats);
    }
    return {1, 0};
  }

  template <class T, class... Given>
  static constexpr bool can_run() {
    constexpr std::size_t bytes = scratch_bytes<Net, Byte>;
    if constexpr (!has_plan<Net>) {
      return false;
    } else if constexpr (sizeof...(Given) == 0 && bytes > max_stack_scratch_bytes) {
      static_cast<void>(&fault::needs_int8_workspace<bytes>);
      return false;
    } else if constexpr (std::is_same_v<T, Byte>) {
      return (takes_int8<Net, K>() && ...) && (takes_int8<Net, output_task(J)>() && ...);
    } else {
      return true;
    }
  }

  template <class T>
  TAUTNN_INLINE void run_one(SampleAddresses<Net, T> sample, Room& workspace) const {
    run_converting<Net, T>(program_, sample, &workspace.values[0], InputNumbers<Net>{},
                           OutputNumbers<Net>{});
  }

  template <class T>
  TAUTNN_INLINE void run_one(SampleAddresses<Net, T> sample) const {
    Room workspace;
    run_one(sample, workspace);
  }

  template <class T, class... Given>
  TAUTNN_INLINE Result<T> predict([[maybe_unused]] const InputArray<Net, T, K>&... x,
                                  [[maybe_unused]] Given&... workspace) const {
    Result<T> y{};
    if constexpr (can_run<T, Given...>()) {
      const SampleAddresses<Net, T> sample{{x.data()...}, {output_in<Net, J>(y).data()...}};
      if (is_ready(call_misuse_handler) && sample.has_sound_indices(1))
        run_one(sample, workspace...);
    }
    return y;
  }

  template <class T, class... Given>
  TAUTNN_INLINE void predict_each([[maybe_unused]] const CallersSpans<Net, T>& spans,
                                  [[maybe_unused]] Given&... workspace) const {
    if constexpr (can_run<T, Given...>()) {
      const std::size_t rows = is_ready(call_misuse_handler) ? spans.count_samples() : 0;
      for (std::size_t row = 0; row < rows; ++row)
        run_one(spans.addresses().of_sample(row), workspace...);
    }
  }

  Program<Net> program_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8

namespace tautnn::inline TAUTNN_TARGET {

/// Evaluates `Net` in int8, with the weights of an exported header or of a Model. It takes and
/// returns floats, which it converts at its edges, or int8s. Every call is const and thread-safe.
template <class Net>
class View<Net, std::int8_t, Cpu> : public detail::int8::Calls<Net> {
  static_assert(detail::int8::accepted<Net>);
  using Program = detail::int8::Program<Net>;

 public:
  using Network = Net;
  using Element = std::int8_t;
  using Device = Cpu;

  /// The weights of `export_header`. Those of another architecture are a compile error.
  template <unsigned Version, std::uint64_t Signature, std::uint64_t Tasks, Int8Target Target,
            std::size_t Words, std::size_t Floats, std::size_t... General>
  constexpr explicit View(const ExportedInt8Weights<Version, Signature, Tasks, Target, Words,
                                                    Floats, General...>& weights) noexcept
      : View(Program{}) {
    namespace int8 = detail::int8;
    if constexpr (int8::accepts_header<Net, Version, Signature, Tasks, Target, Words, Floats>()) {
      this->point_at({weights.words.data(), weights.floats.data(),
                      &int8::run_tasks<Net, Target, int8::QuickBut<General...>>, true});
    }
  }

  template <unsigned Version, std::uint64_t Signature, class U, std::size_t N>
  constexpr explicit View(const ExportedWeights<Version, Signature, U, N>&) noexcept
      : View(Program{}) {
    static_cast<void>(&fault::exported_in_other_precision<std::int8_t, U>);
  }

  // Compilers print the next lines.
  template <class Owner>
    requires(detail::TemporaryOwner<Owner> || Owner::holds_int8)
  View(Owner&&) = delete;  // A View of a temporary would dangle. Keep the Model.
  template <class Owner>
    requires(Owner::holds_int8)
  View& operator=(Owner&&) = delete;  // A View of a temporary would dangle. Keep the Model.

 protected:
  constexpr explicit View(Program weights) noexcept : detail::int8::Calls<Net>(weights) {}
};

/// If this type is incomplete, include <tautnn/tautnn.hpp>.
template <class Net>
class Model<Net, std::int8_t, Cpu>;

}  // namespace tautnn::inline TAUTNN_TARGET
