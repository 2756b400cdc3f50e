// Times a training step and batch inference on the GPU. compare.py sets PyTorch beside each line:
// the four layer sizes, the batch size, and the microseconds of the two.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <limits>
#include <tautnn/cuda.hpp>

using namespace tautnn;

namespace {

/// The best of five rounds, after one that warms up. A round ends when the GPU has finished.
template <class Call>
double microseconds(const Call& call) {
  constexpr int calls = 100;
  double best = std::numeric_limits<double>::max();
  for (int round = 0; round < 6; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call();
    if (cudaDeviceSynchronize() != cudaSuccess) throw Error("work on the GPU failed");
    const std::chrono::duration<double, std::micro> taken =
        std::chrono::steady_clock::now() - start;
    if (round > 0) best = std::min(best, taken.count() / calls);
  }
  return best;
}

Tensor<> noise(std::size_t rows, std::size_t columns) {
  Tensor<> values(std::array{rows, columns});
  for (std::size_t i = 0; i < values.size(); ++i)
    values.data()[i] = static_cast<float>(Random{Seed{columns}}.normal(i));
  return values;
}

template <std::size_t A, std::size_t B, std::size_t C, std::size_t D>
void measure(std::size_t rows) {
  Model<Sequential<Linear<A, B>, ReLU, Linear<B, C>, ReLU, Linear<C, D>>, float, Cuda> model;
  Trainer trainer{model, Adam{}};
  DeviceLoader loader{Dataset{noise(rows, A), noise(rows, D)}, {.batch_size = rows}};
  const auto batch = *loader.begin();

  const double step = microseconds([&] {
    mse_loss(trainer.forward(batch.x), batch.y).backward();
    trainer.step();
  });
  // This throws if a step was blocked, which would have made the later ones too fast.
  const double inference = microseconds([&] { model(batch.x); });
  for (const std::size_t size : {A, B, C, D, rows}) std::cout << size << ' ';
  std::cout << step << ' ' << inference << '\n';
}

}  // namespace

int main() {
  if (!cuda_available()) {
    std::cout << "SKIPPED: there is no GPU\n";
    return 77;
  }
  measure<8, 12, 8, 1>(10);
  measure<4, 32, 32, 3>(10);
  measure<26, 20, 10, 1>(32);
  measure<16, 64, 64, 4>(256);
  measure<10, 200, 70, 3>(256);
  measure<784, 256, 128, 10>(128);
  measure<1024, 4096, 4096, 10>(4096);
}
