// A network inside a simulator's own kernel. It learns a pendulum's acceleration from samples, and
// then each GPU thread swings one pendulum with it, without leaving the kernel.
#include <thrust/device_vector.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <tautnn/cuda.hpp>
#include <vector>

using namespace tautnn;

// From the angle and the angular velocity to the acceleration.
using Dynamics = Sequential<Linear<2, 16>, Tanh, Linear<16, 1>>;

constexpr int pendulums = 256, time_steps = 100;
constexpr float time_step = 0.02F;

static float true_acceleration(float angle, float velocity) {
  return -std::sin(angle) - 0.2F * velocity;
}

// Lets a pendulum go from rest, and gives its angle at the end.
template <class Acceleration>
constexpr float swing(float angle, const Acceleration& acceleration) {
  float velocity = 0;
  for (int t = 0; t < time_steps; ++t) {
    velocity += time_step * acceleration(angle, velocity);
    angle += time_step * velocity;
  }
  return angle;
}

// A file with only this kernel would need no more than <tautnn/core.hpp>.
__global__ void simulate(View<Dynamics> net, float* angles, int count) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= count) return;
  angles[i] =
      swing(angles[i], [&](float angle, float velocity) { return net({angle, velocity})[0]; });
}

static Dataset samples(std::size_t rows) {
  Dataset data{Tensor<>({rows, 2}), Tensor<>({rows, 1})};
  for (std::size_t i = 0; i < data.x.size(); ++i)
    data.x.flat(i) = static_cast<float>(Random{Seed{1}}.symmetric(i, 2));
  for (std::size_t row = 0; row < rows; ++row)
    data.y(row, 0) = true_acceleration(data.x(row, 0), data.x(row, 1));
  return data;
}

int main() try {
  Model<Dynamics, float, Cuda> model;
  Trainer trainer{model, Adam{.lr = 0.03}};
  DeviceLoader loader{samples(1024), {.batch_size = 32, .shuffle = Seed{1}}};
  for (std::size_t epoch = 0; epoch < 20; ++epoch) {
    for (const auto [x, y] : loader.epoch(epoch)) {
      mse_loss(trainer.forward(x), y).backward();
      trainer.step();
    }
    trainer.optimizer.lr *= 0.85;
  }

  std::vector<float> starts(pendulums), ends(pendulums);
  for (std::size_t i = 0; i < starts.size(); ++i)
    starts[i] = 3 * static_cast<float>(i) / pendulums - 1.5F;
  thrust::device_vector<float> angles = starts;
  simulate<<<(pendulums + 127) / 128, 128>>>(device_view(model), angles.data().get(), pendulums);
  thrust::copy(angles.begin(), angles.end(), ends.begin());

  float worst = 0;
  for (std::size_t i = 0; i < starts.size(); ++i)
    worst = std::max(worst, std::abs(ends[i] - swing(starts[i], true_acceleration)));
  std::cout << pendulums << " pendulums end within " << worst << " radians of the true ones\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
