// Single samples through a Model, and through a View, which has no packed weights.
#include <cstring>

#include "tautnn_model.hpp"

namespace {

template <class Network>
void predict_one(const Network& network, const float* input, float* output) {
  const auto y = network(*reinterpret_cast<const typename Network::Sample*>(input));
  std::memcpy(output, y.data(), sizeof y);
}

}  // namespace

void dense::add_tautnn_samples() {
  for_each_sample_work([]<class W>(const char* table, W) {
    const auto model = make_model<W>();
    add_sample<W>(table, "tautnn", [model](const float* input, float* output) {
      predict_one(model, input, output);
    });
    add_sample<W>(table, "tautnn, View", [model](const float* input, float* output) {
      predict_one<tautnn::View<Network<W>>>(model, input, output);
    });
  });
}
