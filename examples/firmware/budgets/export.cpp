// Exports each network with seeded weights, and the host's output for it, to the current folder.
#include <algorithm>
#include <fstream>
#include <string>
#include <tautnn/io/export_header.hpp>

#include "networks.hpp"

using namespace budgets;

namespace {

template <class Net>
void write(const std::string& name) {
  const Model<Net> model{Seed{1}};
  export_header(model, name + ".hpp", "exported_weights");
  typename Model<Net>::Sample x{};
  std::copy_n(input.begin(), x.size(), x.begin());
  std::ofstream header{name + ".hpp", std::ios::app};
  header << "inline constexpr float host_output[] = {" << std::hexfloat;
  for (const float y : model(x)) header << y << "F, ";
  header << "};\n";
}

}  // namespace

int main() {
  write<Pima>("Pima");
  write<PimaDropout>("PimaDropout");
  write<Wide>("Wide");
  write<Deep>("Deep");
  write<Mixed>("Mixed");
  write<Large>("Large");
  write<Depthwise>("Depthwise");
  write<Cnn>("Cnn");
}
