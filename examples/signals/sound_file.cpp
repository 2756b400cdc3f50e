#include "sound_file.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "circuit.hpp"

namespace fs = std::filesystem;

namespace audio {
namespace {

[[noreturn]] void fail(const fs::path& path, const std::string& problem) {
  throw std::runtime_error(path.string() + ": " + problem);
}

/// Throws if the file could not be opened, or if its last read or write failed.
void check(const SndfileHandle& file, const fs::path& path) {
  if (file.error() != 0) fail(path, file.strError());
}

SndfileHandle create(const fs::path& path, int channels, int rate) {
  SndfileHandle file{path.string(), SFM_WRITE, SF_FORMAT_RF64 | SF_FORMAT_FLOAT, channels, rate};
  check(file, path);
  // It stays a plain WAV file unless it outgrows that format's 4 GB.
  file.command(SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
  return file;
}

bool is_finite(std::span<const float> samples) {
  return std::all_of(samples.begin(), samples.end(),
                     [](float x) { return tautnn::math::is_finite(x); });
}

/// `times` are the microseconds that each block took.
void print_speed(std::vector<double> times, std::size_t frames, int rate) {
  std::sort(times.begin(), times.end());
  const double sample = 1e6 / rate, busy = std::accumulate(times.begin(), times.end(), 0.0);
  std::cout << std::fixed << std::setprecision(1)
            << "Real-time factor: " << static_cast<double>(frames) * sample / busy
            << " times as fast as the sound plays\n99.9th percentile of block time: "
            << times[times.size() - 1 - times.size() / 1000]
            << " us\nSlowest block: " << times.back() << " us, of the " << block_size * sample
            << " us that " << block_size << " samples last\n";
}

}  // namespace

fs::path write_demo(fs::path path, int rate, std::uint64_t seed) {
  const sf_count_t frames = sf_count_t{5} * rate;
  const auto sound = plucked_strings(static_cast<std::size_t>(frames), rate,
                                     tautnn::Random{tautnn::Seed{seed}}.fork(0));
  SndfileHandle file = create(path, 1, rate);
  file.writef(sound.data(), frames);
  check(file, path);
  return path;
}

void refuse_overwriting(const fs::path& source, const fs::path& result) {
  if (!fs::exists(result) || !fs::equivalent(source, result)) return;
  throw std::runtime_error("the result would overwrite " + source.string() +
                           "; choose another --out");
}

Job::Job(fs::path from, fs::path to)
    : from_(std::move(from)), to_(std::move(to)), input_(from_.string()) {
  check(input_, from_);
  refuse_overwriting(from_, to_);
  if (input_.frames() == 0) fail(from_, "it has no samples");
}

void Job::run(const Effect& effect, const Listener& listener) {
  const fs::path unfinished = fs::path{to_} += ".unfinished";
  refuse_overwriting(from_, unfinished);
  try {
    write(unfinished, effect, listener);
  } catch (...) {
    std::error_code ignored;
    fs::remove(unfinished, ignored);
    throw;
  }
  fs::rename(unfinished, to_);
}

void Job::write(const fs::path& path, const Effect& effect, const Listener& listener) {
  using Clock = std::chrono::steady_clock;
  const std::size_t count = channels();
  SndfileHandle output = create(path, input_.channels(), rate());
  std::vector<float> dry(block_size * count), wet = dry;
  std::vector<double> times;
  std::size_t total = 0;

  while (const sf_count_t read = input_.readf(dry.data(), block_size)) {
    const auto frames = static_cast<std::size_t>(read);
    if (!is_finite(dry)) fail(from_, "a sample is not a finite number");

    const auto start = Clock::now();
    for (std::size_t c = 0; c < count; ++c) {
      std::array<float, block_size> block{};
      for (std::size_t t = 0; t < frames; ++t) block[t] = dry[t * count + c];
      effect(c, std::span{block}.first(frames));
      for (std::size_t t = 0; t < frames; ++t) wet[t * count + c] = block[t];
    }
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
    total += frames;

    if (!is_finite(wet)) fail(from_, "the network's output for it is not finite");
    if (listener) listener({dry.data(), frames * count}, {wet.data(), frames * count});
    output.writef(wet.data(), read);
    check(output, path);
  }
  check(input_, from_);
  if (times.empty()) fail(from_, "it has no samples");
  print_speed(std::move(times), total, rate());
}

}  // namespace audio
