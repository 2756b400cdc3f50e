// The ways to run a generated network, over plain numbers. The checks are compiled once, against
// these, and only the calls themselves are compiled for each network.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "generated/graph.hpp"
#include "testing/fixtures.hpp"

namespace generated {

using testing::Fixture;
using testing::Numbers;

/// The length of every time series. It outlasts the reach of any causal convolution.
inline constexpr std::size_t steps = 11;

struct Examples {
  Numbers x, y;
};

/// What a new Trainer made of some batches.
struct Lesson {
  /// The predictions, one batch after another.
  Numbers outputs;
  /// The sum of each batch's mean squared error, and its gradients.
  double loss = 0;
  Fixture gradients;
};

enum class Until : std::uint8_t { loss, gradients, step };

inline constexpr double learning_rate = 0.125;

/// A Model on some back end. It computes in double, because a random graph may have gradients that
/// nearly cancel, and float would then need a tolerance that lets mistakes through.
class Subject {
 public:
  virtual ~Subject() = default;
  virtual Numbers get(const std::string& key) const = 0;
  virtual void set(const std::string& key, const Numbers& values) = 0;
  virtual Numbers infer(const Numbers& x) const = 0;
  /// Each call has the same dropout masks, on every back end.
  virtual Lesson learn(const std::vector<Examples>& batches, Until until) = 0;
};

/// A Model on the Cpu, which can also do without batches.
class CpuSubject : public Subject {
 public:
  /// The outputs of each sample, or of each step of each sequence's own Stream. These are in
  /// float, which is what those calls' kernels are made for.
  virtual Numbers infer_singly(const Numbers& x, bool through_view) const = 0;
};

/// Compares the Cpu with PureXtensor, and that with finite differences.
void check_graph(const Graph& graph, std::size_t parameter_count, CpuSubject& cpu,
                 Subject& reference);

}  // namespace generated
