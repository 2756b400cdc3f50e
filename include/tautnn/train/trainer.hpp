// Trains a Model, or a copy of the unfrozen part of a View.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tautnn/support/flattened.hpp"
#include "tautnn/train/run.hpp"
#include "tautnn/train/span_prediction.hpp"

namespace tautnn {

/// Options of `Trainer::forward` and `Trainer::evaluate`.
struct PassOptions {
  /// For a time series: goes on from the state that the last pass left, instead of from zero.
  /// Gradients stop there, which truncates backpropagation through time.
  bool carry_state = false;
};

}  // namespace tautnn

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
/// on one sample, like a View, it evaluates with the weights as they are now.
template <class Network, class Optimizer, class Frozen = Freeze<>, std::size_t Rows = 0>
class Trainer : public detail::SingleSample<Trainer<Network, Optimizer, Frozen, Rows>,
                                            typename Network::Network, typename Network::Element,
                                            typename Network::Device> {
  using Net = typename Network::Network;
  using T = typename Network::Element;
  using Backend = typename Network::Device;
  using Source = std::conditional_t<detail::OwnsWeights<Network>, Network&, const Network&>;
  // Hidden from deduction, where clang would take memory for one row to mean `Rows == 0`.
  using Given =
      std::type_identity_t<TrainerMemory<Network, Optimizer, (Rows > 0 ? Rows : 1), Frozen>>;
  using Memory =
      std::conditional_t<Rows == 0, detail::HeapMemory<Network, Optimizer::state_slots, Frozen>,
                         detail::CallersMemory<T, typename Given::Layout, Rows>>;
  static constexpr std::size_t inputs = detail::InputShape<Net>::size;

  static_assert(Rows == 0 || detail::on_host<Backend>, "tautnn: a TrainerMemory is host memory");
  static_assert(detail::tuning<Net, Frozen>.keys_exist,
                "tautnn: a key in Freeze names no layer with parameters");
  static_assert(
      detail::tuning<Net, Frozen>.parameter_count > 0 || !detail::is_sound<Net>,
      "tautnn: there is nothing to train; the network has no parameters, or all are frozen");

 public:
  using Run = detail::TrainingRun<Network, Frozen, Memory>;

  /// Its fields, such as `lr`, may be changed between steps.
  Optimizer optimizer;

  /// A trainer follows a Model that is moved. The weights of a View must outlive it.
  Trainer(Source network, const Optimizer& settings, Frozen = {})
    requires(Rows == 0)
      : optimizer(settings), run_(network, Memory{}, detail::default_reporter()) {}

  /// Works in `memory` alone, which must outlive it, and its predictions and losses.
  Trainer(Source network, const Optimizer& settings, [[maybe_unused]] Given& memory) noexcept
    requires(Rows > 0)
      : optimizer(settings),
        run_(network, Memory{&memory.values[0], memory.anchor}, detail::call_misuse_handler) {}

  template <detail::TemporaryOwner Owner, class... Rest>
  Trainer(Owner&&, const Optimizer&, Rest&&...) = delete;  // Nobody would see what it trains.

  /// Its predictions and losses follow it when it is moved.
  Trainer(Trainer&& other) noexcept : Trainer(other, other.run_.is_tied()) {}
  Trainer& operator=(Trainer&& other) noexcept {
    if (this == &other) return *this;
    const bool was_tied = other.run_.is_tied();
    run_.untie();
    optimizer = std::move(other.optimizer);
    run_ = std::move(other.run_);
    if (was_tied) run_.tie();
    return *this;
  }
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
#if TAUTNN_HAS_OPERATING_SYSTEM
  // Firmware does without: a static trainer would have to register it.
  ~Trainer() { run_.untie(); }
#endif

  /// Runs a batch in training mode: any xtensor expression, or a span or array of whole samples.
  /// The result goes to a loss, before the next pass. It reads as an xtensor or a span.
  template <class X>
  auto forward(const X& x, PassOptions options = {}) {
    return pass<true>(x, options);
  }

  /// The same in inference mode, for validation without allocating. Its losses have no backward().
  template <class X>
  auto evaluate(const X& x, PassOptions options = {}) {
    return pass<false>(x, options);
  }

  /// Updates the parameters with the gradients of every backward() since the last step, consumes
  /// them, and commits running statistics.
  void step() { run_.step(optimizer); }

  /// Discards gradients without a step. A usual loop does not need it.
  void zero_grad() noexcept { run_.discard_gradients(); }

  /// After a non-finite loss or gradient: discards that step, and allows updates again.
  void recover() noexcept(detail::on_host<Backend>) { run_.recover(); }

  /// Scales the gradients down to a joint Euclidean norm of `max_norm`, like `clip_grad_norm_`.
  void clip_grad_norm(double max_norm) {
    if (!can_clip("clip_grad_norm()", max_norm)) return;
    Run::primitives.total(run_.number(0), square(run_.gradients()));
    Run::primitives.assign(run_.number(1), ops::map(detail::ClipScale{}, run_.number(0), max_norm));
    Run::primitives.assign(run_.gradients(), run_.gradients() * run_.number(1));
  }

  /// Limits each gradient to [-limit, limit], like `clip_grad_value_`.
  void clip_grad_value(double limit) {
    if (!can_clip("clip_grad_value()", limit)) return;
    Run::primitives.assign(run_.gradients(),
                           ops::map(detail::ClipValue{}, run_.gradients(), limit));
  }

  /// The accumulated gradient of a parameter, as an xarray of PyTorch's shape. Needs
  /// <tautnn/tautnn.hpp>.
  template <class Hosted = Backend>
  decltype(auto) grad(std::string_view key) {
    return detail::TrainingBatches<Hosted>::gradient(run_, key);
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
  std::uint64_t steps() const noexcept { return run_.steps; }

  /// Draws dropout masks from `seed` instead of the model's.
  void seed(Seed seed) noexcept { run_.seed = seed; }

  /// Those of its Model.
  detail::KeptNames kept_names() const noexcept
    requires detail::OwnsWeights<Network>
  {
    return run_.source() ? run_.source()->names() : nullptr;
  }
  void keep_names(detail::KeptNames names) noexcept
    requires detail::OwnsWeights<Network>
  {
    if (run_.source()) run_.source()->names() = std::move(names);
  }

  /// The weights, as the engine addresses them.
  auto tensors() const noexcept { return run_.weights(); }

  /// The state behind the trainer, for `fit` and checkpoints. It throws if that is not to be used.
  Run& internals() {
    static_cast<void>(run_.is_usable("fit or a checkpoint", detail::default_reporter()));
    return run_;
  }

 private:
  Trainer(Trainer& other, bool was_tied) noexcept
      : optimizer(std::move(other.optimizer)), run_(std::move(other.run_)) {
    if (was_tied) run_.tie();
  }

  template <bool Trains, detail::Batch E>
  auto pass(const E& x, PassOptions options) {
    return detail::TrainingBatches<Backend>::template forward<Trains>(run_, x, options.carry_state);
  }

  template <bool Trains, class X>
  auto pass(const X& x, PassOptions options) noexcept(detail::on_host<Backend>) {
    if constexpr (detail::fixed_count<X> % inputs != 0 && detail::is_sound<Net>) {
      static_cast<void>(&fault::wrong_sample<std::array<T, inputs>, X>);
    }
    const auto samples = detail::flattened(x);
    using Result = detail::SpanPrediction<T, detail::Ticket<Run, typename Backend::Engine, Trains>>;
    const std::size_t rows = samples.size / inputs;
    run_.report = detail::call_misuse_handler;
    if (rows == 0 || samples.size != rows * inputs) {
      run_.report(detail::misuse("%s expects [rows, %.0f] values, but got %.0f", "forward()",
                                 inputs, samples.size));
      return Result{};
    }
    // The samples of a time series are the steps of one sequence.
    const auto batch =
        detail::InputShape<Net>::timed ? detail::BatchSize{1, rows} : detail::BatchSize{rows};
    const auto ticket = run_.template forward<typename Backend::Engine, Trains>(
        batch, options.carry_state, [&](auto to) {
          Backend::write(to, samples.size, samples);
          return detail::plan<Net>.index_limit == detail::none ||
                 Backend::read(to, samples.size, [&](const T* host) {
                   return detail::check_indices<Net>(host, samples.size, run_.report);
                 });
        });
    return Result{ticket, run_.output_samples() * detail::OutputShape<Net>::size};
  }

  bool can_clip(const char* call, double limit) {
    const bool sound = !math::is_nan(limit) && limit > 0;
    if (!sound) run_.report(detail::misuse("%s needs a limit above 0, but got %g", call, limit));
    return sound && run_.expect_gradients(call);
  }

  Run run_;
};

template <class Network, class Optimizer>
Trainer(Network&, Optimizer) -> Trainer<std::remove_const_t<Network>, Optimizer>;

// nvcc cannot deduce the keys of a Freeze, so this takes any empty class.
template <class Network, class Optimizer, class Frozen>
  requires std::is_empty_v<Frozen>
Trainer(Network&, Optimizer, Frozen) -> Trainer<std::remove_const_t<Network>, Optimizer, Frozen>;

template <class Source, class Network, class Optimizer, std::size_t Rows, class Frozen>
Trainer(Source&&, Optimizer, TrainerMemory<Network, Optimizer, Rows, Frozen>&)
    -> Trainer<Network, Optimizer, Frozen, Rows>;

}  // namespace tautnn::inline TAUTNN_TARGET
