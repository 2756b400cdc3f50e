// The host's half: trains on the Pima data, and writes the headers for the device.
//
//     firmware_train pima.csv FOLDER
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <tautnn/tautnn.hpp>

#include "network.hpp"

using namespace tautnn;

namespace {

void write_array(std::ostream& out, const char* name, const Tensor<>& rows) {
  out << "inline constexpr std::array<std::array<float, " << rows.shape()[1] << ">, "
      << rows.shape()[0] << "> " << name << "{" << std::hexfloat;
  for (const float value : rows) out << value << "F, ";
  out << "};\n";
}

/// Exports a filter with its start weights, and writes a chirp and what the filter makes of it.
void write_filter(std::ostream& samples, const std::filesystem::path& folder) {
  const Model<Filter> filter{Seed{1}};
  export_header(filter, folder / "filter_weights.hpp", "filter_weights");
  constexpr std::size_t steps = 256;
  auto chirp = Tensor<float, 3>::from_shape({1, steps, 1});
  for (std::size_t t = 0; t < steps; ++t)
    chirp(0, t, 0) = std::sin(static_cast<float>(t * t) / 200);
  write_array(samples, "readings", xt::view(chirp, 0));
  write_array(samples, "host_filtered", xt::view(filter(chirp), 0));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw Error("usage: firmware_train pima.csv FOLDER");
  const std::filesystem::path folder = argv[2];
  const auto [train, field] = stratified_split(read_csv(argv[1]), {.test_size = 0.125});

  Model<Diabetes> model{Seed{1}};
  fit_scalers(model, train);
  Trainer trainer{model, Adam{.lr = 1e-3}};
  DataLoader loader{train, {.batch_size = 16, .shuffle = Seed{1}}};
  for (std::size_t epoch = 0; epoch < 30; ++epoch) {
    for (auto [x, y] : loader.epoch(epoch)) {
      binary_cross_entropy(trainer.forward(x), y).backward();
      trainer.step();
    }
  }
  export_header(model, folder / "diabetes_weights.hpp", "diabetes_weights");

  // These rows stand in for what the device measures. The model has not seen them.
  std::ofstream samples{folder / "samples.hpp"};
  samples << "#pragma once\n#include <array>\n";
  write_array(samples, "samples", field.x);
  write_array(samples, "labels", field.y);
  write_array(samples, "host_outputs", model(field.x));
  write_filter(samples, folder);
  if (!samples.flush()) throw Error("cannot write samples.hpp");
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
