// A run of the float network that keeps every value, to calibrate by and to compare with.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tautnn/infer/samples.hpp"
#include "tautnn/int8/float_tasks.hpp"
#include "tautnn/int8/numbers.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

struct Recorded : Inference {};

template <class Net>
constexpr auto schedule_recording() {
  auto result = bare<Net>;
  std::size_t& used = result.carried;
  for (std::size_t i = 0; i < result.size; ++i) {
    const Step& step = plan<Net>.steps[i];
    Node& node = result.nodes[i];
    if (!node.live || !step.computes()) continue;
    node.output = none;
    node.offset = used;
    used += round_up(step.size, line_elements);
    run_alone(node, i, step, used);
    used += round_up(shared_temporary(step) + step.temporary.per_batch, line_elements);
  }
  return result;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8

namespace tautnn::detail {

/// Its `carried` counts all its memory, since a `scratch` would move what has no batch axis.
template <class Net>
inline constexpr auto schedule<Net, int8::Recorded> = int8::schedule_recording<Net>();

}  // namespace tautnn::detail

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// The same number of samples for each input, one after another.
using SampleSpans = std::vector<std::span<const float>>;

/// Whether each step depends on an input.
template <class Net>
constexpr auto find_varying() {
  std::array<bool, plan<Net>.size> varies{};
  for (std::size_t i = 0; i < varies.size(); ++i) {
    varies[i] = plan<Net>.steps[i].kind == Kind::input;
    for (std::size_t k = 0; k < plan<Net>.steps[i].operand_count; ++k)
      varies[i] = varies[i] || varies[bare<Net>.nodes[i].operands[k]];
  }
  return varies;
}

template <class Net>
inline constexpr auto varying = find_varying<Net>();

/// Runs the steps that depend on an input, or else those that do not.
template <class Net, bool Varying>
void record_steps(const float* weights, const float* const* inputs, float* memory) {
  SampleAddresses<Net, float> sample{};
  for (std::size_t k = 0; k < input_count<Net>; ++k) sample.inputs[k] = inputs[k];
  [[maybe_unused]] const auto frame =
      sample.frame(WholeWeights<Net, const float*>{weights}, memory);
  unroll<plan<Net>.size>([&](auto i) TAUTNN_LAMBDA {
    if constexpr (schedule<Net, Recorded>.nodes[i].runs() && varying<Net>[i] == Varying)
      run_task<Net, Recorded, kernels::Engine<>, i>(frame);
  });
}

class Recording {
 public:
  /// It starts with the values that follow from the `weights` alone.
  template <class Net>
  Recording(std::type_identity<Net>, const float* weights)
      : outline_(outline_of<Net>()),
        nodes_(&schedule<Net, Recorded>.nodes[0]),
        weights_(weights),
        inputs_(input_count<Net>),
        memory_(schedule<Net, Recorded>.carried) {
    record_steps<Net, false>(weights_, inputs_.data(), memory_.data());
  }

  const Outline& outline() const { return outline_; }
  std::size_t rows_of(const SampleSpans& samples) const {
    return samples[0].size() / outline_.steps[0].size;
  }

  /// `steps` is `record_steps<Net, true>`.
  void run(void (*steps)(const float*, const float* const*, float*), const SampleSpans& samples,
           std::size_t row) {
    for (std::size_t k = 0; k < inputs_.size(); ++k)
      inputs_[k] = samples[k].data() + row * outline_.steps[k].size;
    steps(weights_, inputs_.data(), memory_.data());
  }

  /// Tensor `j` of the layer of step `i`.
  std::span<const float> tensor(std::size_t i, std::size_t j) const {
    const StoredTensor& stored =
        outline_.tensors[outline_.layers[outline_.steps[i].member].first_tensor + j];
    return {weights_ + stored.offset, stored.state.size()};
  }

  /// How many tensors that layer has.
  std::size_t tensor_count(std::size_t i) const {
    std::size_t count = 0;
    for (const StoredTensor& stored : outline_.tensors)
      count += stored.member == outline_.steps[i].member ? 1 : 0;
    return count;
  }

  const float* weights() const { return weights_; }

  /// The value of step `i` in the latest run.
  std::span<const float> value(std::size_t i) const {
    const Step& step = outline_.steps[i];
    if (step.kind == Kind::tensor) return tensor(i, step.index);
    return {step.kind == Kind::input ? inputs_[i] : memory_.data() + nodes_[i].offset, step.size};
  }

 private:
  Outline outline_;
  const Node* nodes_;
  const float* weights_;
  std::vector<const float*> inputs_;
  AlignedBuffer<float> memory_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
