// Pictures of clothes in ten classes: a convolutional network, a data set of images, and int8.
#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <memory>
#include <span>
#include <string>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "fashion_network.hpp"
#include "options.hpp"
#include "support/example.hpp"

using namespace tautnn;
namespace fs = std::filesystem;

namespace {

using Images = BasicDataset<float, 4>;
constexpr std::size_t side = 28, most_samples = 1'000'000;

/// The bytes of a gzipped IDX file whose samples have the shape `sample`.
std::vector<unsigned char> read_idx(const fs::path& path, const std::vector<std::size_t>& sample) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file{gzopen(path.string().c_str(), "rb"),
                                                        gzclose};
  if (!file) {
    throw Error("cannot open " + path.string() +
                "; install Debian's dataset-fashion-mnist, or give its folder with --data");
  }
  const auto expect = [&](bool holds, const char* fault) {
    if (!holds) throw Error(path.string() + ": " + fault);
  };
  const auto read = [&](std::size_t count) {
    std::vector<unsigned char> bytes(count);
    expect(gzfread(bytes.data(), 1, count, file.get()) == count, "it is cut short or damaged");
    return bytes;
  };
  const auto number = [&] {
    std::size_t value = 0;
    for (const unsigned char byte : read(4)) value = value << 8U | byte;
    return value;
  };

  expect(number() == 0x801 + sample.size(), "expected an IDX file of bytes, like Fashion-MNIST's");
  std::size_t size = number();
  expect(size > 0 && size <= most_samples, "expected from 1 to 1,000,000 samples");
  for (const std::size_t extent : sample) {
    expect(number() == extent, "expected images of 28 by 28");
    size *= extent;
  }
  std::vector<unsigned char> bytes = read(size);
  // The checksum is compared only at the end of the file.
  expect(gzgetc(file.get()) == -1 && gzeof(file.get()) != 0, "it is too long or damaged");
  return bytes;
}

Images read_images(const signals::Options& options, const std::string& part) {
  const auto pixels = read_idx(options.input / (part + "-images-idx3-ubyte.gz"), {side, side});
  const auto labels = read_idx(options.input / (part + "-labels-idx1-ubyte.gz"), {});
  if (pixels.size() != labels.size() * side * side)
    throw Error("the " + part + " files have different numbers of images and labels");
  const std::size_t count =
      options.limit == 0 ? labels.size() : std::min(options.limit, labels.size());

  Images images;
  images.x.resize({count, 1, side, side});
  images.y.resize({count, 1});
  for (std::size_t i = 0; i < images.x.size(); ++i)
    images.x.data()[i] = static_cast<float>(pixels[i]) / 255;
  std::copy_n(labels.begin(), count, images.y.data());
  images.class_names = {"top",    "trousers", "pullover", "dress", "coat",
                        "sandal", "shirt",    "sneaker",  "bag",   "boot"};
  return images;
}

void run(const signals::Options& options) {
  const Images training = read_images(options, "train"), test = read_images(options, "t10k");
  Model<fashion::Network> model{Seed{options.seed}};
  std::cout << model << '\n';

  Trainer trainer{model, Adam{.lr = 3e-3}};
  const example::Stopwatch stopwatch;
  const History history = fit(trainer, training, cross_entropy,
                              {.epochs = options.epochs,
                               .batch_size = 32,
                               .schedule = CosineAnnealingLR{.T_max = options.epochs}});
  stopwatch.print();
  save(model, options.out / "model.safetensors", training);
  save_csv(history, options.out / "history.csv");

  const Logits scores{model(test.x)};
  const ConfusionMatrix confusion = confusion_matrix(scores, test.y, test.class_names);
  std::cout << '\n' << confusion << "\nTest accuracy: " << accuracy(scores, test.y) << '\n';
  save_svg(plot_confusion(confusion), options.out / "confusion.svg");

  // Some of the training images show the range of each value.
  const std::span some{training.x.data(), std::min(training.x.size(), 500 * side * side)};
  const Model<fashion::Network, std::int8_t> quantized = quantize(model, some);
  save(quantized, options.out / "model_int8.safetensors", training);
  std::cout << "Test accuracy in int8: " << accuracy(Logits{quantized(test.x)}, test.y) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return signals::main(
      argc, argv,
      {.name = "fashion_mnist",
       .description = "Classifies the pictures of Fashion-MNIST.",
       .input_flag = "--data",
       .input_help = "The folder of its four .gz files, by default that of dataset-fashion-mnist",
       .defaults = {.input = "/usr/share/datasets/fashion-mnist", .epochs = 3},
       .offers_limit = true,
       .run = run});
}
