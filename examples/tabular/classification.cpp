#include "network.hpp"

void tabular::binary(const example::Run& run) { train<Network<2>>(run, cross_entropy, 0.001); }

void tabular::multiclass(const example::Run& run) { train<Network<3>>(run, cross_entropy, 0.001); }

void tabular::multilabel(const example::Run& run) {
  train<Network<3>>(run, binary_cross_entropy_with_logits, 0.001);
}
