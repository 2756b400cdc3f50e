// Running a sound file through an effect in small blocks, as an audio host would.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <sndfile.hh>
#include <span>

namespace audio {

inline constexpr std::size_t block_size = 64;

/// Writes five seconds of plucked strings to `path`, and returns it.
std::filesystem::path write_demo(std::filesystem::path path, int rate, std::uint64_t seed);

/// Throws if writing to `result` would change `source`.
void refuse_overwriting(const std::filesystem::path& source, const std::filesystem::path& result);

/// An input file, and the path of its result. Every failure throws.
class Job {
 public:
  /// Changes a block of one channel in place.
  using Effect = std::function<void(std::size_t channel, std::span<float> block)>;
  /// Sees each block before and after, with the channels interleaved. It is not timed.
  using Listener = std::function<void(std::span<const float> dry, std::span<const float> wet)>;

  Job(std::filesystem::path from, std::filesystem::path to);

  int rate() const { return input_.samplerate(); }
  std::size_t channels() const { return static_cast<std::size_t>(input_.channels()); }

  /// Writes the result as a WAV file of floats, and prints how long the effect took. After a
  /// failure, an earlier result is still there.
  void run(const Effect& effect, const Listener& listener = {});

 private:
  void write(const std::filesystem::path& path, const Effect& effect, const Listener& listener);

  std::filesystem::path from_, to_;
  SndfileHandle input_;
};

}  // namespace audio
