// Plays a sound file through a capture of a guitar amplifier, made by Neural Amp Modeler. A network
// is a type, so the program has one compiled for each architecture, and the file picks among them.
#include <cstddef>
#include <filesystem>
#include <iostream>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "amp/nam_file.hpp"
#include "options.hpp"
#include "sound_file.hpp"

namespace fs = std::filesystem;

namespace {

/// What Neural Amp Modeler's plugin assumes of a file that states no sample rate.
constexpr int usual_rate = 48000;

void run(const signals::Options& options) {
  const amp::Capture capture = amp::read_nam(options.model, options.size, audio::block_size);
  const int rate = capture.rate.value_or(usual_rate);
  const fs::path demo = options.out / "demo.wav", to = options.out / "processed.wav";
  for (const fs::path& result : {demo, to}) audio::refuse_overwriting(options.model, result);
  const fs::path from =
      options.input.empty() ? audio::write_demo(demo, rate, options.seed) : options.input;

  audio::Job job{from, to};
  if (job.rate() != rate && !options.ignore_rate) {
    throw std::runtime_error(from.string() + " has " + std::to_string(job.rate()) +
                             " samples a second, but the model is for " + std::to_string(rate) +
                             "; resample it, or pass --ignore-rate and accept another tone");
  }

  std::vector<std::unique_ptr<amp::Amplifier>> amplifiers(job.channels());
  for (auto& amplifier : amplifiers) amplifier = capture.make();
  std::cout << "Network: " << capture.name << '\n';
  job.run([&](std::size_t channel, std::span<float> block) {
    amplifiers[channel]->process(block, block);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return signals::main(argc, argv,
                       {.name = "amp_player",
                        .description = "Plays a sound file through a .nam capture of an amplifier.",
                        .input_flag = "--input",
                        .input_help = "A WAV file to process, in place of synthesised strings",
                        .opens_model = true,
                        .run = run});
}
