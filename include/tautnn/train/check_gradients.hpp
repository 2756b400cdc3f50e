// Compares a network's backward pass with finite differences of its forward pass.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>

#include "tautnn/infer/execute.hpp"
#include "tautnn/infer/indices.hpp"
#include "tautnn/train/memory.hpp"

namespace tautnn {

/// How `check_gradients` probes.
struct GradientCheckOptions {
  Seed seed{};
  std::size_t rows = 5;
  /// The length of each sequence, for a time series.
  std::size_t steps = 4;
  /// The half-width of the central difference. Rounding hides errors below about 1e-14 / step
  /// times the size of the outputs, so a larger step sees into fainter gradients.
  double step = 1e-6;
  double tolerance = 1e-6;
  /// Larger tensors are sampled.
  std::size_t probes_per_tensor = 200;
};

/// The outcome of `check_gradients`, which converts to whether it passed.
struct GradientCheck {
  bool passed = true;
  /// The largest |backward - difference| that the difference's own uncertainty does not explain,
  /// over |difference| plus the largest gradient in the same tensor, or plus 1 if that is less.
  double max_error = 0;
  /// The key of the tensor where that was, or "input", or "input 1" for the second.
  const char* worst = "";

  TAUTNN_INLINE explicit operator bool() const { return passed; }
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET {

template <class Net>
using ProbingMode = Training<Freeze<>, (1ULL << input_count<Net>)-1>;

template <std::size_t K>
inline constexpr Text input_name = K == 0 ? Text{} << "input" : Text{} << "input " << K;

/// Runs a network in training mode, and measures a random weighted sum of its outputs.
template <class Net, class Backend>
class GradientProbe {
  using Mode = ProbingMode<Net>;
  using Engine = typename Backend::Engine;
  using Buffer = typename Backend::template Buffer<double>;
  using Pointer = PointerTo<Backend, double>;
  static constexpr const auto& trained = trained_layout<Net, Freeze<>>;
  static constexpr Extent scratch = schedule<Net, Mode>.scratch;

 public:
  explicit GradientProbe(const GradientCheckOptions& options)
      : options_(options), model_(options.seed) {}

  GradientCheck run() {
    rounding_ = measure_rounding();
    draw_values(1);
    centre_ = forward();
    Backend::write(output_gradient_.data(), outputs_,
                   [&](std::size_t i) { return output_weight(i); });
    run_backward<Net, Mode, Engine>(frame());
    unroll<input_count<Net>>([&](auto k) {
      const std::size_t start = this->input_start(k);
      this->compare(input_name<k>.characters, input_.data() + start, input_gradient_.data() + start,
                    this->input_start(k + 1) - start, &table_rows<k>);
    });
    for (std::size_t i = 0; i < tensor_count<Net>; ++i) {
      const StoredTensor& tensor = layout<Net>.tensors[i];
      if (tensor.state.role != Role::parameter || trained.offsets[i] == none) continue;
      compare(tensor_keys<Net>[i].characters, weights() + tensor.offset,
              gradients_.data() + trained.offsets[i], tensor.state.size());
    }
    return result_;
  }

 private:
  Pointer weights() { return model_.mutable_tensors().block; }
  double output_weight(std::size_t i) const { return random_.fork(2).symmetric(i, 1); }

  std::size_t input_start(std::size_t k) const { return samples_ * InputSizes<Net>::before(k); }

  /// Where output `K` starts. Each has a sample for each step, or for each sequence.
  template <std::size_t K>
  std::size_t output_start() const {
    if constexpr (K == 0) {
      return 0;
    } else {
      using Previous = OutputShape<Net, K - 1>;
      return output_start<K - 1>() + (Previous::timed ? samples_ : options_.rows) * Previous::size;
    }
  }

  /// The rows of the smallest table that looks up value `i` of input `K`, or `none`.
  template <std::size_t K>
  static std::size_t table_rows([[maybe_unused]] std::size_t i) {
    std::size_t rows = none;
    for_each_index<Net, K>([&](std::size_t position, std::size_t limit) {
      if (position == i % InputShape<Net, K>::size) rows = std::min(rows, limit);
    });
    return rows;
  }

  static double element(Pointer at) {
    return Backend::read(at, 1, [](const double* host) { return *host; });
  }

  /// Writes the same random weights and inputs at each call, times `stretch`.
  void draw_values(double stretch) {
    // Start values such as zero and one would hide mistakes.
    const Random nudge = random_.fork(0);
    for (const StoredTensor& tensor : layout<Net>.tensors) {
      if (tensor.state.role == Role::counter) continue;
      Backend::write(weights() + tensor.offset, tensor.state.size(), [&](std::size_t i) {
        const Init init = tensor.state.init;
        const double start =
            init.kind == Init::Kind::unfitted ? 1 : init.draw(random_.fork(4 + tensor.offset), i);
        // A Buffer may hold indices, which must stay whole.
        if (has_embedding<Net> && tensor.state.role == Role::buffer && *tensor.state.name == 0)
          return start;
        const double shift =
            init.kind == Init::Kind::uniform ? 0 : nudge.symmetric(tensor.offset + i, 0.3);
        return (start + shift) * stretch;
      });
    }
    derive<Net, Engine>(model_.mutable_tensors());
    const Random draws = random_.fork(1);
    unroll<input_count<Net>>([&](auto k) {
      const std::size_t start = this->input_start(k);
      Backend::write(input_.data() + start, this->input_start(k + 1) - start, [&](std::size_t i) {
        const std::size_t rows = table_rows<decltype(k)::value>(i);
        return rows == none ? draws.normal(start + i) * stretch
                            : static_cast<double>(draws.below(start + i, rows));
      });
    });
  }

  /// A bound on the rounding in `forward()`. Over stretches this short the true results lie on a
  /// line, so whatever bends it is rounding, however much the layers have magnified that.
  double measure_rounding() {
    constexpr double gap = 1e-11, margin = 4;
    std::array<double, 12> results{};
    double bend = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      draw_values(1 + gap * static_cast<double>(i));
      results[i] = forward();
      if (i < 2) continue;
      bend = std::max(bend, math::abs(results[i] - 2 * results[i - 1] + results[i - 2]));
    }
    return margin * std::max(bend, std::numeric_limits<double>::epsilon() * math::abs(results[0]));
  }

  auto frame() {
    Frame<Net, Backend, double, std::size_t, WholeWeights<Net, Pointer>> memory{
        .rows = options_.rows,
        .pitch = samples_,
        .weights = {weights()},
        .inputs = {},
        .outputs = {},
        .scratch = scratch_.data(),
        .gradients = gradients_.data(),
        .seed = options_.seed,
        .steps = options_.steps,
        .state = state_.data()};
    unroll<input_count<Net>>([&](auto k) {
      memory.inputs[k] = input_.data() + this->input_start(k);
      memory.input_gradients[k] = input_gradient_.data() + this->input_start(k);
    });
    unroll<output_count<Net>>([&](auto k) {
      memory.outputs[k] = output_.data() + this->template output_start<k>();
      memory.output_gradients[k] = output_gradient_.data() + this->template output_start<k>();
    });
    return memory;
  }

  double forward() {
    Backend::write(state_.data(), carried_, [](std::size_t) { return 0; });
    run_forward<Net, Mode, Engine>(frame());
    return Backend::read(output_.data(), outputs_, [&](const double* host) {
      double sum = 0;
      for (std::size_t i = 0; i < outputs_; ++i) sum += host[i] * output_weight(i);
      return sum;
    });
  }

  struct Slope {
    double value, uncertainty;
  };

  Slope central_difference(Pointer at) {
    const double kept = element(at), step = options_.step;
    const auto set = [&](double value) {
      Backend::write(at, 1, [&](std::size_t) { return value; });
    };
    set(kept + step);
    const double above = forward();
    set(kept - step);
    const double below = forward();
    set(kept);
    // A kink within the step, as of a ReLU, moves the slope by as much as it bends the line.
    const double bend = math::abs(above - 2 * centre_ + below);
    return {(above - below) / (2 * step), (rounding_ + bend / 2) / step};
  }

  /// Leaves out the values that are indices into `rows_for(i)` rows.
  void compare(const char* key, Pointer values, Pointer gradients, std::size_t size,
               std::size_t (*rows_for)(std::size_t) = nullptr) {
    const double largest = Backend::read(gradients, size, [&](const double* host) {
      double so_far = 0;
      for (std::size_t i = 0; i < size; ++i) so_far = std::max(so_far, math::abs(host[i]));
      return so_far;
    });
    const bool sampled = size > options_.probes_per_tensor;
    for (std::size_t probe = 0; probe < std::min(size, options_.probes_per_tensor); ++probe) {
      const auto i = static_cast<std::size_t>(sampled ? random_.fork(3).below(probe, size) : probe);
      if (rows_for != nullptr && rows_for(i) != none) continue;
      const Slope slope = central_difference(values + i);
      const double excess = math::abs(element(gradients + i) - slope.value) - slope.uncertainty;
      if (math::is_finite(excess) && excess <= 0) continue;
      const double error = excess / (math::abs(slope.value) + std::min(largest, 1.0));
      if (math::is_finite(result_.max_error) &&
          (!math::is_finite(error) || error > result_.max_error)) {
        result_ = {math::is_finite(error) && error <= options_.tolerance, error, key};
      }
    }
  }

  GradientCheckOptions options_;
  Model<Net, double, Backend> model_;
  Random random_{options_.seed};
  std::size_t samples_ = options_.rows * (InputShape<Net>::timed ? options_.steps : 1);
  std::size_t inputs_ = input_start(input_count<Net>), outputs_ = output_start<output_count<Net>>();
  std::size_t carried_ = options_.rows * schedule<Net, Mode>.carried;
  Buffer input_{inputs_}, input_gradient_{inputs_}, output_{outputs_}, output_gradient_{outputs_};
  Buffer gradients_{trained.staged_size},
      scratch_{scratch.per_sample * samples_ + scratch.per_batch}, state_{carried_};
  double centre_ = 0, rounding_ = 0;
  GradientCheck result_{};
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET

namespace tautnn::inline TAUTNN_TARGET {

/// Checks the gradients of every parameter and input, in double precision, on random data.
/// `Net` may be a single layer: `check_gradients<Sequential<Shape<4>, MyLayer>>()`.
template <class Net, class Backend = Cpu>
[[nodiscard]] GradientCheck check_gradients(GradientCheckOptions options = {}) {
  options.rows =
      std::max(options.rows, detail::schedule<Net, detail::ProbingMode<Net>>.min_samples);
  options.steps = std::max<std::size_t>(options.steps, 1);
  options.probes_per_tensor = std::max<std::size_t>(options.probes_per_tensor, 1);
  return detail::GradientProbe<Net, Backend>{options}.run();
}

}  // namespace tautnn::inline TAUTNN_TARGET
