#include "network.hpp"

namespace tabular {

template <std::size_t Classes>
struct OneOf {
  using Net = Network<Classes>;
  static constexpr auto loss = cross_entropy;
  static constexpr double learning_rate = 0.001;
};

struct ThreeLabels {
  using Net = Network<3>;
  static constexpr auto loss = binary_cross_entropy_with_logits;
  static constexpr double learning_rate = 0.001;
};

void binary(const example::Run& run) { train<OneOf<2>>(run); }
void multiclass(const example::Run& run) { train<OneOf<3>>(run); }
void multilabel(const example::Run& run) { train<ThreeLabels>(run); }

}  // namespace tabular
