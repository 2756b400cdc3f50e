// What must agree, for any graph.
#include <doctest/doctest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "generated/subject.hpp"
#include "tautnn/math/random.hpp"

namespace generated {
namespace {

using namespace testing;

/// Numbers that float and double both hold exactly.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : random_(tautnn::Random{tautnn::Seed{seed}}.fork(0)) {}

  Numbers around(Numbers values, double bound) {
    for (double& value : values)
      value = static_cast<float>(value + random_.symmetric(draws_++, bound));
    return values;
  }

  Numbers samples(std::size_t rows, const Extents& of) {
    const std::size_t size = of.channels * of.height * of.width;
    return around(Numbers(rows * size * (of.family == Family::series ? steps : 1)), 2);
  }

 private:
  tautnn::Random random_;
  std::uint64_t draws_ = 0;
};

std::vector<std::string> statistic_keys(const Graph& graph) {
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < graph.size; ++i) {
    if (graph.nodes()[i].layer.op != Op::batch_norm || graph.nodes()[i].owner != i) continue;
    for (const char* name : {".running_mean", ".running_var"})
      keys.push_back(letter_of(i) + std::string(name));
  }
  return keys;
}

/// A Stream answers at every step, where a batch gives only the last.
Numbers last_steps(const Numbers& outputs, std::size_t width) {
  Numbers last;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (i / width % steps == steps - 1) last.push_back(outputs[i]);
  }
  return last;
}

class Comparison {
 public:
  Comparison(const Graph& graph, CpuSubject& cpu, Subject& reference)
      : graph_(graph), cpu_(cpu), reference_(reference), noise_(graph.seed) {
    // Start values such as zero and one would hide mistakes.
    for (const auto& keys : {trained_, frozen_, statistic_keys(graph)}) {
      for (const std::string& key : keys) {
        start_[key] = noise_.around(cpu.get(key), 0.25);
        cpu.set(key, start_[key]);
        reference.set(key, start_[key]);
      }
    }
    // The second batch adds to the gradients of the first, in memory that the first has used.
    for (const std::size_t rows : {7U, 5U})
      batches_.push_back(
          {noise_.samples(rows, graph.input()), noise_.samples(rows, graph.output())});
  }

  /// Shows that the keys below leave no parameter out.
  void check_parameter_count(std::size_t expected) const {
    std::size_t count = 0;
    for (const auto& keys : {trained_, frozen_}) {
      for (const std::string& key : keys) count += start_.at(key).size();
    }
    CHECK(count == expected);
  }

  void check_inference() const {
    const Numbers &x = batches_[0].x, expected = reference_.infer(x);
    check_numbers("a batch on the Cpu", cpu_.infer(x), expected, tolerance<double>);
    for (const bool through_view : {false, true}) {
      Numbers singly = cpu_.infer_singly(x, through_view);
      if (graph_.input().family == Family::series && graph_.output().family != Family::series)
        singly = last_steps(singly, graph_.output().width);
      check_numbers(through_view ? "singly through a View" : "singly through the Model", singly,
                    expected, tolerance<float>);
    }
    // Every kind of inference reuses memory alike, so it takes training to show a mistake in that.
    if (trains_as_it_infers(graph_)) {
      check_numbers("inference against training", expected,
                    reference_.learn({batches_[0]}, Until::loss).outputs, tolerance<double>);
    }
  }

  /// Along a random direction, one difference covers every element of a tensor.
  void check_differences() {
    // The loss is rounded to about 1e-15 of itself, which the division by the step magnifies.
    constexpr double step = 1e-6, rounding = 1e-14 / step, relative = 1e-6;
    const Lesson lesson = reference_.learn(batches_, Until::gradients);
    for (const auto& [key, gradient] : lesson.gradients) {
      const Numbers direction = noise_.around(Numbers(gradient.size()), 1);
      double slope = 0;
      for (std::size_t i = 0; i < gradient.size(); ++i) slope += gradient[i] * direction[i];
      const double difference =
          (loss_along(key, direction, step) - loss_along(key, direction, -step)) / (2 * step);
      const std::string what = "the slope along " + key;
      CHECK_MESSAGE(
          std::abs(slope - difference) <= relative * size_of(gradient) + rounding * lesson.loss,
          what << " is " << slope << ", but finite differences give " << difference);
    }
  }

  void check_training() {
    const Lesson found = cpu_.learn(batches_, Until::step);
    const Lesson expected = reference_.learn(batches_, Until::step);
    check_numbers("training on the Cpu", found.outputs, expected.outputs, tolerance<double>);
    check_gradients_close(found.gradients, expected.gradients, tolerance<double>);
    for (const auto& [key, gradient] : found.gradients) {
      Numbers stepped = start_.at(key);
      for (std::size_t i = 0; i < stepped.size(); ++i) stepped[i] -= learning_rate * gradient[i];
      check_numbers(key + " after a step", cpu_.get(key), stepped, tolerance<double>);
    }
    for (const std::string& key : frozen_)
      check_numbers(key + ", which is frozen", cpu_.get(key), start_.at(key), 0);
    for (const std::string& key : statistic_keys(graph_))
      check_numbers(key, cpu_.get(key), reference_.get(key), tolerance<double>);
  }

 private:
  double loss_along(const std::string& key, const Numbers& direction, double distance) {
    Numbers moved = start_.at(key);
    for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += distance * direction[i];
    reference_.set(key, moved);
    const double loss = reference_.learn(batches_, Until::loss).loss;
    reference_.set(key, start_.at(key));
    return loss;
  }

  const Graph& graph_;
  CpuSubject& cpu_;
  Subject& reference_;
  Noise noise_;
  std::vector<std::string> trained_ = parameter_keys(graph_, false),
                           frozen_ = parameter_keys(graph_, true);
  Fixture start_;
  std::vector<Examples> batches_;
};

}  // namespace

void check_graph(const Graph& graph, std::size_t parameter_count, CpuSubject& cpu,
                 Subject& reference) {
  const std::string description = describe(graph);
  INFO(description);
  Comparison comparison{graph, cpu, reference};
  comparison.check_parameter_count(parameter_count);
  comparison.check_inference();
  comparison.check_differences();
  comparison.check_training();
}

}  // namespace generated
