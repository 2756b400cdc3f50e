#include <tautnn/tautnn.hpp>

// Wide enough to need BLAS.
int main() {
  tautnn::Model<tautnn::Sequential<tautnn::Linear<512, 512, tautnn::NoBias>>> model;
  model.set("0.weight", xt::ones<float>({512, 512}));
  tautnn::save(model, "model.safetensors");
  decltype(model) loaded;
  tautnn::load(loaded, "model.safetensors");
  return loaded(xt::ones<float>({2, 512}))(1, 511) == 512 ? 0 : 1;
}
