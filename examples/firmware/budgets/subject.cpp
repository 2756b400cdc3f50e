// All that an image has beyond the empty one: the network NETWORK, with the header WEIGHTS.
#ifdef WEIGHTS
#include WEIGHTS
#endif

#include <cstddef>

#include "networks.hpp"

namespace budgets {

#ifdef WEIGHTS

constexpr std::size_t inputs = input_shape<NETWORK>.size, outputs = output_shape<NETWORK>.size;

constinit const Subject subject{outputs, weight_bytes<NETWORK>, multiply_adds<NETWORK>,
                                (inputs + outputs) * sizeof(float) + scratch_bytes<NETWORK>,
                                host_output};

void infer(const float* x, float* y) {
  constexpr View<NETWORK> net{exported_weights};
  // Volatile, like a sensor, so that the sample really takes its room on the stack.
  const volatile float* const sensor = x;
  std::array<float, inputs> sample;
  for (std::size_t i = 0; i < inputs; ++i) sample[i] = sensor[i];
  for (const float value : net(sample)) *y++ = value;
}

#else

constinit const Subject subject{};

void infer(const float*, float*) {}

#endif

}  // namespace budgets
