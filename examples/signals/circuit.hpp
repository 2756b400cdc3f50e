// What audio_effect imitates, and something to play through it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <tautnn/core.hpp>
#include <vector>

namespace audio {

/// An overdrive pedal: a coupling capacitor, a gain stage, and a resistor that charges a capacitor
/// with two opposed diodes across it. The two capacitors are its memory.
class Circuit {
 public:
  explicit Circuit(int rate) : step_(1.0 / rate) {}

  /// One step of the backward Euler method.
  float operator()(float input) {
    coupling_ += (input - coupling_) * step_ / (step_ + coupling_time);
    const double driven = gain * (input - coupling_), inertia = clipping_time / step_;
    // Solves (1 + inertia) v + leak sinh(v / thermal) = total. Both terms alone overestimate v, and
    // from above Newton's method cannot overshoot.
    const double total = driven + inertia * voltage_, size = std::abs(total);
    double v = std::min(size / (1 + inertia), thermal * std::asinh(size / leak));
    for (int i = 0; i < 6; ++i) {
      v -= ((1 + inertia) * v + leak * std::sinh(v / thermal) - size) /
           (1 + inertia + leak / thermal * std::cosh(v / thermal));
    }
    voltage_ = std::copysign(v, total);
    return static_cast<float>(voltage_);
  }

 private:
  // In volts, ohms, farads and seconds. The diodes are silicon ones, like the 1N4148.
  static constexpr double gain = 8, resistance = 2.2e3, thermal = 0.045,
                          leak = 2 * 2.5e-9 * resistance, clipping_time = resistance * 47e-9,
                          coupling_time = 10e3 * 47e-9;

  double step_, coupling_ = 0, voltage_ = 0;
};

/// Plucked strings of random pitch, loudness, brightness and length, by Karplus and Strong's
/// method.
inline std::vector<float> plucked_strings(std::size_t size, int rate, tautnn::Random random) {
  std::uint64_t drawn = 0;
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, random.uniform(drawn++));
  };
  std::vector<double> string;
  std::vector<float> sound;
  while (sound.size() < size) {
    const double loudness = between(0.05, 1), brightness = between(0.02, 1);
    string.resize(static_cast<std::size_t>(rate / between(60, 1200)));
    // Some notes are nearly pure tones.
    const double fundamental = between(0.01, 3);
    const double turn = 2 * std::numbers::pi / static_cast<double>(string.size());
    double level = 0, peak = 0, phase = 0;
    for (double& point : string) {
      level += brightness * (random.symmetric(drawn++, 1) - level);
      point = level + fundamental * std::sin(phase += turn);
      peak = std::max(peak, std::abs(point));
    }
    const auto length = static_cast<std::size_t>(rate * between(0.02, 0.3));
    for (std::size_t t = 0; t < length && sound.size() < size; ++t) {
      double& point = string[t % string.size()];
      sound.push_back(static_cast<float>(point * loudness / peak));
      point = 0.49 * (point + string[(t + 1) % string.size()]);
    }
  }
  return sound;
}

}  // namespace audio
