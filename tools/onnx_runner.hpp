// The C++ half of onnx_runner.py. A program reads inputs and weights from stdin, and writes the
// outputs to stdout. An array there is a 64-bit count and as many floats.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <tautnn/core.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace runner {

using Array = std::vector<float>;
using Arrays = std::vector<Array>;
using Sizes = std::span<const std::size_t>;

inline void require(bool condition, const std::string& otherwise) {
  if (condition) return;
  std::fprintf(stderr, "%s\n", otherwise.c_str());
  std::exit(1);
}

inline std::size_t read_count() {
  std::uint64_t count = 0;
  require(std::fread(&count, sizeof count, 1, stdin) == 1, "the input ends early");
  return count;
}

template <class List>
List read_list() {
  List list(read_count(), {});
  require(std::fread(list.data(), sizeof list[0], list.size(), stdin) == list.size(),
          "the input ends early");
  return list;
}

inline void write(const Array& values) {
  const std::uint64_t count = values.size();
  std::fwrite(&count, sizeof count, 1, stdout);
  std::fwrite(values.data(), sizeof(float), count, stdout);
}

/// Reads tensors by key, and joins them in the order of `listed`.
inline Array read_weights(std::span<const tautnn::ListedTensor> listed) {
  std::map<std::string, Array> named;
  for (std::size_t left = read_count(); left > 0; --left) {
    const auto key = read_list<std::string>();
    named[key] = read_list<Array>();
  }
  Array all;
  for (const tautnn::ListedTensor& tensor : listed) {
    const std::string key{tensor.key};
    require(named[key].size() == tensor.size, "the weights lack " + key + " of the class's size");
    all.insert(all.end(), named[key].begin(), named[key].end());
    named.erase(key);
  }
  for (const auto& [key, values] : named) require(false, "the class lacks " + key);
  return all;
}

/// The least nanoseconds for a call, over rounds of at least 0.2 ms.
inline float fastest(const std::function<void()>& call, double seconds) {
  using Clock = std::chrono::steady_clock;
  const auto since = [](Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  double least = std::numeric_limits<double>::infinity();
  int calls = 1;
  for (const auto first = Clock::now(); since(first) < seconds;) {
    const auto start = Clock::now();
    for (int i = 0; i < calls; ++i) call();
    const double taken = since(start);
    least = std::min(least, taken / calls);
    if (taken < 2e-4) calls *= 2;
  }
  return static_cast<float>(least * 1e9);
}

/// Writes the outputs for the inputs, and then the time of a call if `seconds` is not zero.
inline void serve(Sizes inputs, Sizes outputs, bool timed, double seconds,
                  const std::function<void(const Arrays&, Arrays&)>& predict) {
  require(read_count() == inputs.size(), "the class has another number of inputs than the file");
  Arrays x, y;
  for (std::size_t i = 0; i < inputs.size(); ++i) x.push_back(read_list<Array>());
  const std::size_t steps = timed ? x[0].size() / inputs[0] : 1;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    require(x[i].size() == steps * inputs[i], "input " + std::to_string(i) + " has another size");
  for (const std::size_t size : outputs) y.emplace_back(steps * size);
  predict(x, y);
  for (const Array& output : y) write(output);
  if (seconds > 0) write({fastest([&] { predict(x, y); }, seconds)});
}

/// The sizes of an array, or of a tuple of them.
template <class One>
inline constexpr std::array<std::size_t, 1> sizes{std::tuple_size_v<One>};
template <class... Each>
inline constexpr std::array<std::size_t, sizeof...(Each)> sizes<std::tuple<Each...>>{
    std::tuple_size_v<Each>...};

template <class Weights, std::size_t... K, std::size_t... J>
void run(const Weights& model, double seconds, std::index_sequence<K...>,
         std::index_sequence<J...>) {
  using Net = typename Weights::Network;
  static tautnn::Workspace<Net> workspace;
  const Sizes inputs = sizes<typename Weights::Sample>;
  const Sizes outputs = sizes<typename Weights::Prediction>;
  if constexpr (tautnn::input_shape<Net>.timed) {
    static tautnn::Stream stream{model};
    serve(inputs, outputs, true, seconds,
          [&](const Arrays& x, Arrays& y) { stream.process(x[K]..., y[J]..., workspace); });
  } else {
    serve(inputs, outputs, false, seconds,
          [&](const Arrays& x, Arrays& y) { model(x[K]..., y[J]..., workspace); });
  }
}

/// Runs the `model` of an imported header.
template <class Weights>
void run(const Weights& model, double seconds) {
  run(model, seconds, std::make_index_sequence<sizes<typename Weights::Sample>.size()>{},
      std::make_index_sequence<sizes<typename Weights::Prediction>.size()>{});
}

/// Runs a class that was imported alone, whose weights come first on stdin.
template <class Net>
void load_and_run() {
  tautnn::Model<Net> model;
  const Array weights = read_weights(tautnn::tensor_list<Net>);
  require(static_cast<bool>(model.try_set_all(std::span<const float>{weights})),
          "the class refuses its weights");
  run(model, 0);
}

}  // namespace runner
