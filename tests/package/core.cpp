#include <tautnn/core.hpp>

int main() {
  tautnn::Model<tautnn::Sequential<tautnn::Linear<2, 1, tautnn::NoBias>>> model;
  model.set("0.weight", {2, 3});
  return model({1, 1})[0] == 5 ? 0 : 1;
}
