#include <cstring>

#include "tautnn_model.hpp"

void dense::add_tautnn_samples() {
  for_each_sample_work([]<class W>(const char* table, W) {
    add_sample<W>(table, "tautnn", [model = make_model<W>()](const float* input, float* output) {
      const auto y = model(*reinterpret_cast<const std::array<float, W::sizes[0]>*>(input));
      std::memcpy(output, y.data(), sizeof y);
    });
  });
}
