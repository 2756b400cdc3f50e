#include "predict.hpp"

#include <tautnn/core.hpp>
#include <vector>

using namespace tautnn;

#define TEXT_OF(name) #name
#define VALUE_OF(name) TEXT_OF(name)

template <Variant>
Answer predict(float x) {
  using Net = Sequential<Linear<1, 32, NoBias>, ReLU, Linear<32, 1, NoBias>>;
  Model<Net> model;
  model.set("0.weight", std::vector<float>(32, 2));
  model.set("2.weight", std::vector<float>(32, 0.25F));
  return {model(std::array{x})[0], VALUE_OF(TAUTNN_INSTRUCTIONS)};
}

template Answer predict<this_variant>(float);
