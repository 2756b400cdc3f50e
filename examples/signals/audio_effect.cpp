// A recurrent network learns a distortion circuit by truncated backpropagation through time, and
// then stands in for it in real time.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <sndfile.hh>
#include <span>
#include <string>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "circuit.hpp"
#include "options.hpp"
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

constexpr std::size_t block_size = 64;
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

/// Throws if the file could not be opened, or if its last read or write failed.
void check(const SndfileHandle& file, const fs::path& path) {
  if (file.error() != 0) throw Error(path.string() + ": " + file.strError());
}

SndfileHandle create(const fs::path& path, int channels, int rate) {
  SndfileHandle file{path.string(), SFM_WRITE, SF_FORMAT_RF64 | SF_FORMAT_FLOAT, channels, rate};
  check(file, path);
  // It stays a plain WAV file unless it outgrows that format's 4 GB.
  file.command(SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
  return file;
}

/// Five seconds of notes that training never hears.
fs::path write_demo(const signals::Options& options) {
  constexpr int frames = 5 * demo_rate;
  fs::path path = options.out / "demo.wav";
  const auto sound = audio::plucked_strings(frames, demo_rate, Random{Seed{options.seed}}.fork(0));
  SndfileHandle file = create(path, 1, demo_rate);
  file.writef(sound.data(), frames);
  check(file, path);
  return path;
}

/// One channel's stream, beside the circuit that it is judged by.
struct Channel {
  Stream<Pedal> stream;
  audio::Circuit circuit;
};

void process(const Model<Pedal>& model, SndfileHandle& input, const fs::path& from,
             const fs::path& to) {
  using Clock = std::chrono::steady_clock;
  const int rate = input.samplerate();
  const auto count = static_cast<std::size_t>(input.channels());
  SndfileHandle output = create(to, input.channels(), rate);
  std::vector channels(count, Channel{Stream{model}, audio::Circuit{rate}});
  std::vector<float> dry(block_size * count), wet = dry;
  std::chrono::duration<double> busy{}, slowest{};
  double error = 0, signal = 0, seconds = 0;

  while (const sf_count_t read = input.readf(dry.data(), block_size)) {
    const auto frames = static_cast<std::size_t>(read);
    if (!std::all_of(dry.begin(), dry.end(), [](float x) { return math::is_finite(x); }))
      throw Error(from.string() + ": a sample is not a finite number");

    const auto start = Clock::now();
    for (std::size_t c = 0; c < count; ++c) {
      std::array<float, block_size> samples{};
      const auto block = std::span{samples}.first(frames);
      for (std::size_t t = 0; t < frames; ++t) block[t] = dry[t * count + c];
      channels[c].stream.process(block, block);
      for (std::size_t t = 0; t < frames; ++t) wet[t * count + c] = block[t];
    }
    const std::chrono::duration<double> took = Clock::now() - start;
    busy += took;
    slowest = std::max(slowest, took);
    seconds += static_cast<double>(frames) / rate;

    for (std::size_t i = 0; i < frames * count; ++i) {
      const double truth = channels[i % count].circuit(dry[i]);
      error += (wet[i] - truth) * (wet[i] - truth);
      signal += truth * truth;
    }
    output.writef(wet.data(), read);
    check(output, to);
  }
  check(input, from);

  std::cout << std::fixed << std::setprecision(4) << "Error-to-signal ratio: ";
  if (signal > 0)
    std::cout << error / signal << '\n';
  else
    std::cout << "none, as the file is silent\n";
  std::cout << std::setprecision(1) << "Real-time factor: " << seconds / busy.count()
            << " times as fast as the sound plays\nSlowest block: " << slowest.count() * 1e6
            << " us, of the " << block_size * 1e6 / rate << " us that " << block_size
            << " samples last\n";
}

void run(const signals::Options& options) {
  const fs::path from = options.input.empty() ? write_demo(options) : options.input;
  const fs::path to = options.out / "processed.wav";
  SndfileHandle input{from.string()};
  check(input, from);
  if (fs::exists(to) && fs::equivalent(from, to))
    throw Error("the result would overwrite " + from.string() + "; choose another --out");
  if (input.frames() == 0) throw Error(from.string() + ": it has no samples");
  if (input.samplerate() < lowest_rate || input.samplerate() > highest_rate) {
    throw Error(from.string() + ": expected 8000 to 192000 samples a second, found " +
                std::to_string(input.samplerate()));
  }

  // What a step means depends on the sample rate, so the network learns the file's.
  Model<Pedal> model{Seed{options.seed}};
  std::cout << model << '\n';
  train(model, input.samplerate(), options);
  save(model, options.out / "model.safetensors");
  process(model, input, from, to);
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
