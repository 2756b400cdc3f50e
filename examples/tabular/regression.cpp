#include "network.hpp"

namespace tabular {

struct OneNumber {
  // The last layer holds the target's scaling, so predictions come in the target's own units.
  using Net = Sequential<Network<1>, InverseMinMax<1>>;
  static constexpr auto loss = mse_loss;
  static constexpr double learning_rate = 0.01;
};

void regression(const example::Run& run) { train<OneNumber>(run); }

}  // namespace tabular
