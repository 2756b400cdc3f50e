// Usage: amp_reference                     Writes input.wav, and NAME.nam and NAME.wav for each
// case.
//        amp_reference FOUND.wav TRUE.wav  Fails if the two differ by more than 1e-5.
// The networks have random weights, and run as plain loops in double that share nothing with
// tautnn.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <iostream>
#include <random>
#include <sndfile.hh>
#include <string>
#include <vector>

namespace {

using Numbers = std::vector<double>;
/// A row of steps for each channel.
using Signal = std::vector<Numbers>;

/// Longer than any of the WaveNets looks back, and no whole number of blocks.
constexpr std::size_t steps = 6500;

/// Draws weights as they are used, and so in the order of the file.
struct Weights {
  std::minstd_rand random{1};  // NOLINT(bugprone-random-generator-seed)
  std::string list{};

  Numbers draw(std::size_t count, double bound, double centre = 0) {
    Numbers values(count);
    for (double& value : values) {
      const double uniform = static_cast<double>(random() % 2001) / 1000 - 1;
      const std::string digits = std::to_string(centre + bound * uniform);
      list.append(list.empty() ? "" : ",").append(digits);
      value = std::stod(digits);
    }
    return values;
  }
};

Signal convolve(const Signal& x, Weights& weights, std::size_t channels, bool has_bias,
                std::size_t size = 1, std::size_t dilation = 1) {
  const std::size_t fan_in = x.size() * size, length = x[0].size();
  const Numbers w = weights.draw(channels * fan_in, 1 / std::sqrt(static_cast<double>(fan_in)));
  const Numbers bias = has_bias ? weights.draw(channels, 0.1) : Numbers(channels);
  Signal y;
  for (std::size_t out = 0; out < channels; ++out) {
    Numbers& row = y.emplace_back(length, bias[out]);
    for (std::size_t k = 0; k < fan_in; ++k) {
      const std::size_t back = (size - 1 - k % size) * dilation;
      const Numbers& in = x[k / size];
      for (std::size_t t = back; t < length; ++t) row[t] += w[out * fan_in + k] * in[t - back];
    }
  }
  return y;
}

void add(Signal& sum, const Signal& x) {
  for (std::size_t c = 0; c < x.size(); ++c) {
    for (std::size_t t = 0; t < x[c].size(); ++t) sum[c][t] += x[c][t];
  }
}

void write_sound(const std::string& path, const Numbers& sound) {
  SndfileHandle{path, SFM_WRITE, SF_FORMAT_WAV | SF_FORMAT_FLOAT, 1, 48000}.writef(
      &sound[sound.size() - steps], steps);
}

/// The input, after `silence` zeros.
Numbers input_after(std::size_t silence) {
  Numbers x = Weights{}.draw(steps, 0.5);
  x.insert(x.begin(), silence, 0);
  return x;
}

void write_case(const std::string& name, const std::string& fields, const Weights& weights,
                const Numbers& output) {
  std::ofstream{name + ".nam"} << R"({"version":"0.7.0",)" << fields << R"(,"weights":[)"
                               << weights.list << "]}";
  write_sound(name + ".wav", output);
}

struct Stack {
  std::size_t channels, head;
  std::vector<std::size_t> dilations;
};

/// With one stack it is of the second generation, and is written in the newer form.
void write_wavenet(const std::string& name, const std::vector<Stack>& stacks) {
  using std::to_string;
  const bool is_a2 = stacks.size() == 1;
  const Signal input{input_after(steps)};
  Signal x = input, skip(stacks[0].channels, Numbers(2 * steps));
  Weights weights;
  std::string layers;
  for (const Stack& stack : stacks) {
    layers += R"({"condition_size":1,"input_size":)" + to_string(x.size());
    x = convolve(x, weights, stack.channels, false);
    std::string sizes, dilations;
    for (std::size_t i = 0; i < stack.dilations.size(); ++i) {
      const std::size_t size = !is_a2 ? 3 : i == 14 || i == 15 ? 15 : 6;
      Signal z = convolve(x, weights, stack.channels, true, size, stack.dilations[i]);
      add(z, convolve(input, weights, stack.channels, false));
      for (Numbers& row : z) {
        for (double& value : row) value = is_a2 ? std::max(value, value / 100) : std::tanh(value);
      }
      add(skip, z);
      add(x, convolve(z, weights, stack.channels, true));
      sizes.append(i > 0 ? "," : "").append(to_string(size));
      dilations.append(i > 0 ? "," : "").append(to_string(stack.dilations[i]));
    }
    skip = convolve(skip, weights, stack.head, stack.head == 1, is_a2 ? 16 : 1);
    layers +=
        R"(,"channels":)" + to_string(stack.channels) + R"(,"dilations":[)" + dilations + "],";
    if (is_a2) {
      layers += R"("kernel_sizes":[)" + sizes +
                R"(],"gating_mode":"none",)"
                R"("activation":{"type":"LeakyReLU","negative_slope":0.01},)"
                R"("head":{"out_channels":1,"kernel_size":16,"bias":true},)"
                R"("layer1x1":{"active":true,"groups":1},"conv_pre_film":{"active":false}})";
    } else {
      layers += R"("kernel_size":3,"activation":"Tanh","gated":false,"head_size":)" +
                to_string(stack.head) +
                (stack.head == 1 ? R"(,"head_bias":true})" : R"(,"head_bias":false},)");
    }
  }
  weights.list += ",0.125";
  for (double& value : skip[0]) value *= 0.125;
  write_case(name,
             R"("architecture":"WaveNet","config":{"head":null,"head_scale":0.125,"layers":[)" +
                 layers + "]}",
             weights, skip[0]);
}

void write_lstm(std::size_t levels, std::size_t width, bool has_rate) {
  using std::to_string;
  const auto sigmoid = [](double value) { return 1 / (1 + std::exp(-value)); };
  Signal x{input_after(has_rate ? 24000 : 64)};
  Weights weights;
  for (std::size_t level = 0; level < levels; ++level) {
    const std::size_t columns = x.size() + width;
    const Numbers w = weights.draw(4 * width * columns, 0.3);
    // The second gate forgets slowly, so that the stored state outlasts a block of silence.
    Numbers bias;
    for (const double centre : {-2.0, 3.0, 0.0, 0.0}) {
      for (const double value : weights.draw(width, 0.5, centre)) bias.push_back(value);
    }
    Numbers h = weights.draw(width, 1), c = weights.draw(width, 2);
    Signal y(width);
    for (std::size_t t = 0; t < x[0].size(); ++t) {
      Numbers gates = bias;
      for (std::size_t k = 0; k < columns; ++k) {
        const double value = k < x.size() ? x[k][t] : h[k - x.size()];
        for (std::size_t i = 0; i < gates.size(); ++i) gates[i] += w[i * columns + k] * value;
      }
      for (std::size_t i = 0; i < width; ++i) {
        c[i] =
            sigmoid(gates[width + i]) * c[i] + sigmoid(gates[i]) * std::tanh(gates[2 * width + i]);
        y[i].push_back(h[i] = sigmoid(gates[3 * width + i]) * std::tanh(c[i]));
      }
    }
    x = y;
  }
  const Signal y = convolve(x, weights, 1, true);
  write_case("lstm" + to_string(levels) + "x" + to_string(width),
             std::string{has_rate ? R"("sample_rate":48000,)" : ""} +
                 R"("architecture":"LSTM","config":{"input_size":1,"num_layers":)" +
                 to_string(levels) + R"(,"hidden_size":)" + to_string(width) + "}",
             weights, y[0]);
}

Numbers read_sound(const char* path) {
  SndfileHandle file{path};
  Numbers sound(static_cast<std::size_t>(file.frames()));
  file.read(sound.data(), file.frames());
  return sound;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 3) {
    const Numbers found = read_sound(argv[1]), truth = read_sound(argv[2]);
    if (found.size() != steps || truth.size() != steps) return 1;
    double error = 0, peak = 0;
    for (std::size_t t = 0; t < steps; ++t) {
      error = std::max(error, std::abs(found[t] - truth[t]));
      peak = std::max(peak, std::abs(truth[t]));
    }
    std::cout << argv[2] << ": off by " << error << ", with a peak of " << peak << '\n';
    return error <= 1e-5 && peak > 0.05 ? 0 : 1;
  }

  write_sound("input.wav", input_after(0));
  const std::vector<std::size_t> ten{1, 2, 4, 8, 16, 32, 64, 128, 256, 512},
      seven{1, 2, 4, 8, 16, 32, 64}, thirteen{128, 256, 512, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512},
      a2{1, 3, 7, 17, 41, 101, 239, 1, 3, 7, 17, 41, 101, 239, 1, 13, 1, 3, 7, 17, 41, 101, 239};
  write_wavenet("standard", {{16, 8, ten}, {8, 1, ten}});
  write_wavenet("lite", {{12, 6, seven}, {6, 1, thirteen}});
  write_wavenet("feather", {{8, 4, seven}, {4, 1, thirteen}});
  write_wavenet("nano", {{4, 2, seven}, {2, 1, thirteen}});
  write_wavenet("a2full", {{8, 1, a2}});
  write_wavenet("a2lite", {{3, 1, a2}});
  write_lstm(1, 3, true);
  write_lstm(1, 16, false);
  write_lstm(1, 24, false);
  write_lstm(2, 8, false);
  write_lstm(2, 32, false);
  write_lstm(3, 18, false);
}
