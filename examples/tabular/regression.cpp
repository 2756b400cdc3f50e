#include "network.hpp"

// The last layer holds the target's scaling, so predictions come in the target's own units.
void tabular::regression(const example::Run& run) {
  train<Sequential<Network<1>, InverseMinMax<1>>>(run, mse_loss, 0.01);
}
