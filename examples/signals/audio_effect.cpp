// A recurrent network learns a distortion circuit by truncated backpropagation through time, and
// then stands in for it in real time.
#include <cstddef>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <span>
#include <string>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "circuit.hpp"
#include "options.hpp"
#include "sound_file.hpp"
#include "support/example.hpp"

using namespace tautnn;
namespace fs = std::filesystem;

namespace {

struct Pedal {
  using Input = TimeSeries<1>;
  GRU<1, 16> memory;
  Linear<16, 1> output;

  constexpr auto forward(auto x) const { return output(memory(x)); }
};

constexpr int demo_rate = 48000, lowest_rate = 8000, highest_rate = 192000;

/// Many recordings run side by side, a piece at a time. The state goes on from piece to piece, and
/// the gradients do not.
void train(Model<Pedal>& model, int rate, const signals::Options& options) {
  constexpr std::size_t recordings = 32, pieces = 128, steps = 128;
  std::vector<Tensor<float, 3>> dry(pieces, Tensor<float, 3>::from_shape({recordings, steps, 1}));
  std::vector<Tensor<float, 3>> wet = dry;
  for (std::size_t r = 0; r < recordings; ++r) {
    const auto sound =
        audio::plucked_strings(pieces * steps, rate, Random{Seed{options.seed}}.fork(1 + r));
    audio::Circuit circuit{rate};
    for (std::size_t t = 0; t < sound.size(); ++t) {
      dry[t / steps](r, t % steps, 0) = sound[t];
      wet[t / steps](r, t % steps, 0) = circuit(sound[t]);
    }
  }

  Trainer trainer{model, Adam{.lr = 2e-2}};
  CosineAnnealingLR schedule{.T_max = options.epochs};
  Progress progress{std::cout, {.epochs = options.epochs, .batches = pieces}};
  const example::Stopwatch stopwatch;
  for (std::size_t epoch = 0; epoch < options.epochs; ++epoch) {
    double total = 0;
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      const auto loss =
          mse_loss(trainer.forward(dry[piece], {.carry_state = piece > 0}), wet[piece]);
      loss.backward();
      trainer.clip_grad_norm(0.1);
      trainer.step();
      total += loss.item();
      progress.batch(loss.item());
    }
    schedule.step(trainer.optimizer);
    progress.epoch({{"loss", total / pieces}});
  }
  stopwatch.print();
}

/// Each channel has a stream, and a circuit that it is judged by.
void process(const Model<Pedal>& model, audio::Job& job) {
  std::vector streams(job.channels(), Stream{model});
  std::vector circuits(job.channels(), audio::Circuit{job.rate()});
  double error = 0, signal = 0;
  job.run(
      [&](std::size_t channel, std::span<float> block) { streams[channel].process(block, block); },
      [&](std::span<const float> dry, std::span<const float> wet) {
        for (std::size_t i = 0; i < dry.size(); ++i) {
          const double truth = circuits[i % circuits.size()](dry[i]);
          error += (wet[i] - truth) * (wet[i] - truth);
          signal += truth * truth;
        }
      });

  std::cout << std::fixed << std::setprecision(4) << "Error-to-signal ratio: ";
  if (signal > 0)
    std::cout << error / signal << '\n';
  else
    std::cout << "none, as the file is silent\n";
}

void run(const signals::Options& options) {
  // The demo's notes are ones that training never hears.
  const fs::path from = options.input.empty()
                            ? audio::write_demo(options.out / "demo.wav", demo_rate, options.seed)
                            : options.input;
  audio::Job job{from, options.out / "processed.wav"};
  if (job.rate() < lowest_rate || job.rate() > highest_rate) {
    throw Error(from.string() + ": expected 8000 to 192000 samples a second, found " +
                std::to_string(job.rate()));
  }

  // What a step means depends on the sample rate, so the network learns the file's.
  Model<Pedal> model{Seed{options.seed}};
  std::cout << model << '\n';
  train(model, job.rate(), options);
  save(model, options.out / "model.safetensors");
  process(model, job);
}

}  // namespace

int main(int argc, char** argv) {
  return signals::main(
      argc, argv,
      {.name = "audio_effect",
       .description = "Learns a simulated overdrive pedal, and applies it to a sound file.",
       .input_flag = "--input",
       .input_help = "A WAV file to process, in place of synthesised strings",
       .defaults = {.epochs = 20},
       .run = run});
}
