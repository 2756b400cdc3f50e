// The host's half of the int8 example: trains a CNN on drawn shapes, quantises it, and writes the
// headers for the device to the current folder.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "network.hpp"
#include "write_int8s.hpp"

using namespace tautnn;

namespace {

constexpr std::size_t side = 16, classes = 3;

/// Rings, boxes and crosses in turn, of any size and place, under noise.
BasicDataset<float, 4> draw_shapes(std::size_t count, Seed seed) {
  const Random random{seed};
  std::uint64_t draws = 0;
  const auto up_to = [&](double bound) { return random.symmetric(draws++, bound); };
  BasicDataset<float, 4> pictures;
  pictures.x.resize({count, 1, side, side});
  pictures.y.resize({count, 1});
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t label = i % classes;
    const double row = 7.5 + up_to(2), column = 7.5 + up_to(2), radius = 4.5 + up_to(1);
    pictures.y(i, 0) = static_cast<float>(label);
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t x = 0; x < side; ++x) {
        const double down = std::abs(static_cast<double>(y) - row);
        const double across = std::abs(static_cast<double>(x) - column);
        const double distances[classes] = {
            std::hypot(down, across) - radius, std::max(down, across) - radius,
            std::max(std::min(down, across), std::max(down, across) - radius)};
        const double ink = std::max(0.0, 1 - std::abs(distances[label]));
        pictures.x(i, 0, y, x) = static_cast<float>(ink + up_to(0.2));
      }
    }
  }
  return pictures;
}

}  // namespace

int main() try {
  const auto train = draw_shapes(960, Seed{1}), field = draw_shapes(60, Seed{2});
  Model<Shapes> model{Seed{1}};
  Trainer trainer{model, Adam{.lr = 1e-2}};
  DataLoader loader{train, {.batch_size = 16, .shuffle = Seed{1}}};
  for (std::size_t epoch = 0; epoch < 8; ++epoch) {
    for (auto [x, y] : loader.epoch(epoch)) {
      cross_entropy(trainer.forward(x), y).backward();
      trainer.step();
    }
  }

  const Model<Shapes, std::int8_t> quantized = quantize(model, train);
  export_header(quantized, "shapes_weights.hpp", "shapes_weights");

  // These pictures stand in for the device's camera. The model has not seen them.
  const auto [scale, zero_point] = quantized.input_quantization();
  std::vector<std::int8_t> pixels, scores(field.y.size() * classes);
  for (const float value : field.x) {
    const long step = std::lround(value / scale) + zero_point;
    pixels.push_back(static_cast<std::int8_t>(std::clamp(step, -128L, 127L)));
  }
  quantized(pixels, scores);

  std::ofstream header{"pictures.hpp"};
  header << "#pragma once\n#include <array>\n#include <cstdint>\n";
  write_int8s(header, "pictures", pixels, side * side);
  write_int8s(header, "host_scores", scores, classes);
  if (!header.flush()) throw Error("cannot write pictures.hpp");
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
