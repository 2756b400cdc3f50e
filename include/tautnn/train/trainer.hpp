// Trains a Model, or a copy of the unfrozen part of a View.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tautnn/train/checked_step.hpp"
#include "tautnn/train/span_pass.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

struct ClipScale {
  template <class V>
  TAUTNN_FN V operator()(V squared_norm, V limit) const {
    // An infinite norm must stay visible to step(), rather than scale every gradient to zero.
    const V scale =
        math::at_most(limit / (math::sqrt(squared_norm) + math::constant<V>(1e-6)), V(1));
    return math::select(scale > V(0), scale, V(1));
  }
};

struct ClipValue {
  template <class V>
  TAUTNN_FN V operator()(V gradient, V limit) const {
    const V largest = V(math::largest<math::Scalar<V>>);
    return math::select(math::abs(gradient) <= largest, math::clamp(gradient, -limit, limit),
                        gradient);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Owns the activations, gradients, optimizer state and random state of training.
///
///     Trainer trainer{model, Adam{.lr = 1e-3}};
///     auto loss = mse_loss(trainer.forward(x), y);
///     loss.backward();
///     trainer.step();
///
/// `Rows` is 0 if it uses the heap, and else the batch size of the caller's `TrainerMemory`. Called
/// on one sample, like a View, it evaluates with the weights as they are now. `Options` are
/// `RequiresGrad`, and those of the `TrainerMemory`.
template <class Network, class Optimizer, class Frozen = Freeze<>, std::size_t Rows = 0,
          class... Options>
class Trainer : public detail::SingleSample<Trainer<Network, Optimizer, Frozen, Rows, Options...>,
                                            typename Network::Network, typename Network::Element,
                                            typename Network::Device> {
  using Net = typename Network::Network;
  using T = typename Network::Element;
  using Backend = typename Network::Device;
  using Source = std::conditional_t<detail::OwnsWeights<Network>, Network&, const Network&>;
  // Hidden from deduction, where clang would take memory for one row to mean `Rows == 0`.
  using Given = std::type_identity_t<
      TrainerMemory<Network, Optimizer, (Rows > 0 ? Rows : 1), Frozen, Options...>>;
  using Memory =
      std::conditional_t<Rows == 0,
                         detail::HeapMemory<Network, Optimizer::state_slots, Frozen, Options...>,
                         detail::CallersMemory<T, typename Given::Offsets, Rows>>;
  using Offsets = typename Memory::Offsets;
  static constexpr std::size_t inputs = Offsets::In::count;
  static constexpr bool has_parameters = Offsets::trained.parameter_count > 0;

  static_assert(Rows == 0 || detail::on_host<Backend>, "tautnn: a TrainerMemory is host memory");
  static_assert(detail::trained_layout<Net, Frozen>.keys_exist,
                "tautnn: a key in Freeze names no layer with parameters");
  static_assert(
      has_parameters || Offsets::required != 0 || !detail::is_sound<Net>,
      "tautnn: there is nothing to train; the network has no parameters, or all are frozen");
  static_assert(Offsets::required >> inputs == 0,
                "tautnn: RequiresGrad names an input that the network does not have; they are "
                "numbered from 0");

 public:
  using Internals = detail::CheckedStep<Network, Memory>;

  /// Its fields, such as `lr`, may be changed between steps.
  Optimizer optimizer;

  /// A trainer follows a Model that is moved. The weights of a View must outlive it.
  Trainer(Source network, const Optimizer& settings, Frozen = {})
    requires(Rows == 0)
      : optimizer(settings), step_(network, Memory{}, detail::default_reporter()) {}

  /// The same, with the gradients of some inputs for `input_grad`.
  template <std::size_t... K>
    requires(Rows == 0 && detail::required_gradients<RequiresGrad<K...>> == Offsets::required)
  Trainer(Source network, const Optimizer& settings, Frozen, RequiresGrad<K...>)
      : Trainer(network, settings) {}
  template <std::size_t... K>
  Trainer(Source network, const Optimizer& settings, RequiresGrad<K...> required)
      : Trainer(network, settings, Frozen{}, required) {}

  /// Works in `memory` alone, which must outlive it, and its predictions and losses.
  Trainer(Source network, const Optimizer& settings, [[maybe_unused]] Given& memory) noexcept
    requires(Rows > 0)
      : optimizer(settings),
        step_(network, Memory{&memory.values[0], memory.counter}, detail::call_misuse_handler) {}

  template <detail::TemporaryOwner Owner, class... Rest>
  Trainer(Owner&&, const Optimizer&, Rest&&...) = delete;  // Nobody would see what it trains.

  /// Its predictions and losses follow it when it is moved.
  Trainer(Trainer&& other) noexcept : Trainer(other, other.step_.is_tied()) {}
  Trainer& operator=(Trainer&& other) noexcept {
    if (this == &other) return *this;
    const bool was_tied = other.step_.is_tied();
    step_.untie();
    optimizer = std::move(other.optimizer);
    step_ = std::move(other.step_);
    if (was_tied) step_.tie();
    return *this;
  }
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
#if TAUTNN_HAS_OPERATING_SYSTEM
  // Firmware does without: a static trainer would have to register it.
  ~Trainer() { step_.untie(); }
#endif

  /// Runs a batch in training mode: any xtensor expression, or a span or array of whole samples.
  /// The result goes to a loss, before the next pass. It reads as an xtensor or a span, and is a
  /// tuple of those if the network returns one.
  template <class X>
  auto forward(const X& x, PassOptions options = {}) {
    return pass<true>(x, options);
  }

  /// The same for several inputs. `PassOptions{...}` may follow them.
  template <class... Arguments>
    requires(sizeof...(Arguments) > 1)
  auto forward(const Arguments&... arguments) {
    return pass<true>(arguments...);
  }

  /// The same in inference mode, and in the same memory. Its losses have no backward().
  template <class X>
  auto evaluate(const X& x, PassOptions options = {}) {
    return pass<false>(x, options);
  }

  template <class... Arguments>
    requires(sizeof...(Arguments) > 1)
  auto evaluate(const Arguments&... arguments) {
    return pass<false>(arguments...);
  }

  /// Updates the parameters with the gradients of every backward() since the last step, consumes
  /// them, and commits running statistics.
  void step() {
    static_assert(has_parameters || Offsets::required == 0,
                  "tautnn: step() has nothing to update; all parameters are frozen");
    if constexpr (has_parameters) {
      if (Rows == 0 && step_after_batch_) return step_after_batch_(step_, optimizer);
      step_.step(optimizer, step_.device.updates());
    }
  }

  /// Discards gradients without a step. A usual loop does not need it.
  void zero_grad() noexcept { step_.discard_gradients(); }

  /// After a non-finite loss or gradient: discards that step, and allows updates again.
  void recover() noexcept(detail::on_host<Backend>) { step_.recover(); }

  /// Scales the gradients down to a joint Euclidean norm of `max_norm`, like `clip_grad_norm_`.
  void clip_grad_norm(double max_norm) {
    if (!can_clip("clip_grad_norm()", max_norm)) return;
    auto& state = step_.state;
    state.primitives.total(state.number(0), square(state.gradients()));
    state.primitives.assign(state.number(1),
                            ops::map(detail::ClipScale{}, state.number(0), max_norm));
    state.primitives.assign(state.gradients(), state.gradients() * state.number(1));
  }

  /// Limits each gradient to [-limit, limit], like `clip_grad_value_`.
  void clip_grad_value(double limit) {
    if (!can_clip("clip_grad_value()", limit)) return;
    auto& state = step_.state;
    state.primitives.assign(state.gradients(),
                            ops::map(detail::ClipValue{}, state.gradients(), limit));
  }

  /// The accumulated gradient of a parameter, as an xarray of PyTorch's shape. Needs
  /// <tautnn/tautnn.hpp>.
  template <class Hosted = Backend>
  decltype(auto) grad(std::string_view key) {
    return detail::TrainingBatches<Hosted>::gradient(step_, key);
  }

  /// The gradient of input `K`, summed over every backward() of the latest pass, as a Tensor of the
  /// batch's shape. Needs `RequiresGrad<K>` and <tautnn/tautnn.hpp>.
  template <std::size_t K = 0, class Hosted = Backend>
  auto input_grad() {
    expect_required<K>();
    return detail::TrainingBatches<Hosted>::template input_gradient<K>(step_);
  }

  /// The same without a heap. `to` has as many values as the input had.
  template <std::size_t K = 0>
  void copy_input_grad(std::span<T> to) {
    expect_required<K>();
    if (!step_.expect_gradients("copy_input_grad()", true)) return;
    const auto gradient = step_.state.template input_gradient<K>(true);
    const std::size_t size = gradient.rows * gradient.columns;
    if (to.size() != size) {
      return step_.report(detail::misuse("%s gives %.0f values, but has room for %.0f",
                                         "copy_input_grad()", size, to.size()));
    }
    Backend::read(gradient.data, size, [&](const T* host) { Cpu::copy(host, size, to.data()); });
  }

  /// Copies all `weight_count<Net>` values as they are now, for a `View` or for storage.
  void copy_weights(std::span<T, weight_count<Net>> to) const {
    if (!detail::check_present(tensors(), detail::default_reporter())) return;
    detail::unroll<detail::tensor_count<Net>>([&](auto i) {
      constexpr std::size_t size = detail::layout<Net>.tensors[i].state.size();
      constexpr std::size_t offset = detail::layout<Net>.tensors[i].offset;
      Backend::read(tensors().template at<i>(), size,
                    [&](const T* host) { Cpu::copy(host, size, &to[offset]); });
    });
  }

  /// The number of updates so far.
  std::uint64_t steps() const noexcept { return step_.device.guard().steps; }

  /// Draws dropout masks from `seed` instead of the model's.
  void seed(Seed seed) noexcept { step_.state.seed = seed; }

  /// Those of its Model.
  detail::KeptNames kept_names() const noexcept
    requires detail::OwnsWeights<Network>
  {
    return step_.state.source ? step_.state.source->names() : nullptr;
  }
  void keep_names(detail::KeptNames names) noexcept
    requires detail::OwnsWeights<Network>
  {
    if (step_.state.source) step_.state.source->names() = std::move(names);
  }

  /// The weights, as the engine addresses them.
  auto tensors() const noexcept { return step_.state.weights(); }

  /// The state behind the trainer, for `fit` and checkpoints. It throws if that is not to be used.
  Internals& internals() {
    static_cast<void>(step_.is_alive("fit or a checkpoint", detail::default_reporter()));
    return step_;
  }

 private:
  Trainer(Trainer& other, bool was_tied) noexcept
      : optimizer(std::move(other.optimizer)), step_(std::move(other.step_)) {
    if (was_tied) step_.tie();
  }

  template <bool Trains, class... Arguments>
  TAUTNN_INLINE auto pass(const Arguments&... arguments) {
    constexpr std::size_t options = (std::is_same_v<Arguments, PassOptions> + ...);
    if constexpr (sizeof...(Arguments) - options != inputs) {
      if constexpr (detail::is_sound<Net>)
        static_cast<void>(&fault::batch_for_each_input<typename detail::InputOf<Net>::type>);
      return detail::predictions_of<Net>([](auto k) {
        return detail::SpanPrediction<
            detail::PassHandle<Internals, typename Backend::Engine, Trains>, k>{};
      });
    } else if constexpr (options == 0) {
      return pass<Trains>(arguments..., PassOptions{});
    } else {
      return pass_on<Trains>(detail::pack(&arguments...), std::make_index_sequence<inputs>{});
    }
  }

  template <bool Trains, class Addresses, std::size_t... K>
  TAUTNN_INLINE auto pass_on(Addresses given, std::index_sequence<K...> positions) {
    constexpr auto xtensors =
        (std::size_t{detail::Batch<std::remove_cvref_t<decltype(*detail::get<K>(given))>>} + ...);
    static_assert(xtensors == 0 || xtensors == inputs,
                  "tautnn: the inputs must be all xtensors, or all spans and arrays");
    const PassOptions options = *detail::get<inputs>(given);
    if constexpr (xtensors == inputs) {
      if constexpr (Trains && has_parameters && Rows == 0 && detail::on_host<Backend>)
        step_after_batch_ = detail::TrainingBatches<Backend>::update;
      return detail::TrainingBatches<Backend>::template forward<Trains>(step_, options, positions,
                                                                        *detail::get<K>(given)...);
    } else {
      return detail::pass_on_spans<Trains>(step_, options, positions, *detail::get<K>(given)...);
    }
  }

  template <std::size_t K>
  static void expect_required() {
    static_assert(detail::is_wanted_input(Offsets::required, K),
                  "tautnn: the gradient of input K needs a Trainer{model, optimizer, "
                  "RequiresGrad<K>{}}");
  }

  bool can_clip(const char* call, double limit) {
    const bool sound = !math::is_nan(limit) && limit > 0;
    if (!sound) step_.report(detail::misuse("%s needs a limit above 0, but got %g", call, limit));
    return sound && step_.expect_gradients(call);
  }

  Internals step_;
  /// The update as xtensor expressions, which only a file that passes xtensors can name.
  void (*step_after_batch_)(Internals&, const Optimizer&) = nullptr;
};

template <class Network, class Optimizer>
Trainer(Network&, Optimizer) -> Trainer<std::remove_const_t<Network>, Optimizer>;

// nvcc cannot deduce the keys of a Freeze, so this takes any empty class.
template <class Network, class Optimizer, class Frozen>
  requires std::is_empty_v<Frozen>
Trainer(Network&, Optimizer, Frozen) -> Trainer<std::remove_const_t<Network>, Optimizer, Frozen>;

template <class Network, class Optimizer, std::size_t... K>
Trainer(Network&, Optimizer, RequiresGrad<K...>)
    -> Trainer<std::remove_const_t<Network>, Optimizer, Freeze<>, 0, RequiresGrad<K...>>;

template <class Network, class Optimizer, class Frozen, std::size_t... K>
Trainer(Network&, Optimizer, Frozen, RequiresGrad<K...>)
    -> Trainer<std::remove_const_t<Network>, Optimizer, Frozen, 0, RequiresGrad<K...>>;

template <class Source, class Network, class Optimizer, std::size_t Rows, class Frozen,
          class... Options>
Trainer(Source&&, Optimizer, TrainerMemory<Network, Optimizer, Rows, Frozen, Options...>&)
    -> Trainer<Network, Optimizer, Frozen, Rows, Options...>;

}  // namespace tautnn::inline TAUTNN_TARGET
