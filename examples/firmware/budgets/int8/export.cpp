// Quantises each network with seeded weights. Its header in the current folder has the View
// `network`, an input, and the host's output for that.
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <span>
#include <string>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "../../write_int8s.hpp"
#include "networks.hpp"

using namespace budgets;

namespace {

template <class Net>
void write(const std::string& name) {
  // With start weights as they are, the output of a deep network hardly depends on its input.
  Model<Net> model{Seed{1}};
  std::vector<float> weights(model.data(), model.data() + weight_count<Net>);
  for (float& weight : weights) weight *= 1.8F;
  model.set_weights(std::span<const float, weight_count<Net>>{weights});

  const Random random{Seed{2}};
  std::vector<float> calibration(input_shape<Net>.size);
  std::vector<std::int8_t> x(calibration.size()), y(output_shape<Net>.size);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = static_cast<std::int8_t>(random.symmetric(i, 128));
    calibration[i] = static_cast<float>(x[i]) / 128;
  }
  const Model<Net, std::int8_t> quantized = quantize(model, calibration);
  static Workspace<Net, std::int8_t> workspace;
  quantized(x, y, workspace);

  export_header(quantized, name + ".hpp", "exported_weights");
  std::ofstream header{name + ".hpp", std::ios::app};
  header << "#include \"budgets/int8/networks.hpp\"\n"
         << "inline constexpr tautnn::View<budgets::" << name
         << ", std::int8_t> network{exported_weights};\n";
  write_int8s(header, "samples", x, x.size());
  write_int8s(header, "host_outputs", y, y.size());
}

}  // namespace

int main() {
  write<Kws>("Kws");
  write<Vww>("Vww");
  write<ResNet>("ResNet");
  write<Autoencoder>("Autoencoder");
}
