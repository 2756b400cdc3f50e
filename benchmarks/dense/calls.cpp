// The same work through each call that a user may make, beside the most direct way to do it.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>

#include "tautnn_learner.hpp"

using namespace tautnn;

namespace dense {
namespace {

/// Adds `call()`, and what it gives if that is a container.
void add_call(const std::string& table, const std::string& row, const char* contender,
              const auto& call) {
  std::vector<float> outputs;
  if constexpr (requires { call().begin(); }) {
    const auto& first = call();
    outputs.assign(first.begin(), first.end());
  }
  harness::add({table, row, contender, outputs, [call](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) {
                    call();
                    benchmark::ClobberMemory();
                  }
                }});
}

template <class W>
void add_rows() {
  const auto model = std::make_shared<Model<Network<W>>>(make_model<W>());
  const auto x =
      std::make_shared<Tensor<>>(xt::adapt(W::inputs(), std::array{W::rows, W::sizes[0]}));
  const auto y = std::make_shared<std::vector<float>>(W::rows * W::sizes[3]);
  add_call("Rows", W::name(), "tautnn", [=] { return (*model)(*x); });
  add_call("Rows", W::name(), "tautnn, spans", [=] {
    (*model)(std::span{x->data(), x->size()}, std::span{*y});
    return std::span{*y};
  });
}

/// Two epochs on 8,192 rows, with a class for each output.
template <class W>
void add_fit() {
  constexpr std::size_t rows = 8192, epochs = 2;
  const auto data = std::make_shared<Dataset>(
      xt::adapt(harness::random_values(rows * W::sizes[0], 6), std::array{rows, W::sizes[0]}),
      xt::floor(
          xt::abs(xt::adapt(harness::random_values(rows, 7, W::sizes[3]), std::array{rows, 1UL}))));
  const auto learner = std::make_shared<TautnnLearner<W, Cpu>>();
  add_call("Two epochs", W::name(), "tautnn, a loop", [=] {
    DataLoader loader{*data, {.batch_size = W::rows, .shuffle = Seed{1}}};
    for (std::size_t epoch = 0; epoch < epochs; ++epoch) {
      for (const auto [x, y] : loader.epoch(epoch)) {
        cross_entropy(learner->trainer.forward(x), y).backward();
        learner->trainer.step();
      }
    }
  });
  add_call("Two epochs", W::name(), "tautnn, fit", [=] {
    fit(learner->trainer, *data, cross_entropy,
        {.epochs = epochs, .batch_size = W::rows, .progress = nullptr});
  });
}

/// The files lie in the current folder, because the temporary one is often in memory.
void add_files() {
  using W = Work<1000, 2000, 1500, 10>;
  const auto model = std::make_shared<Model<Network<W>>>(make_model<W>());
  static constexpr const char *path = "benchmark.safetensors", *bare = "benchmark.bytes";
  std::atexit([] { std::remove(path), std::remove(bare); });
  add_call("Files", "save, 5 million parameters", "tautnn", [=] { save(*model, path); });
  add_call("Files", "load, 5 million parameters", "tautnn", [=] { load(*model, path); });

  save(*model, path);
  const auto bytes = std::make_shared<std::string>(std::filesystem::file_size(path), 'x');
  add_call("Files", "save, 5 million parameters", "Bare bytes", [=] {
    const int file = ::creat(bare, 0644);
    if (::write(file, bytes->data(), bytes->size()) != std::ssize(*bytes) || ::fsync(file) != 0)
      throw std::runtime_error{"cannot write benchmark.bytes"};
    ::close(file);
  });
  add_call("Files", "load, 5 million parameters", "Bare bytes",
           [=] { std::ifstream{path, std::ios::binary}.read(bytes->data(), std::ssize(*bytes)); });
}

}  // namespace

void add_calls() {
  add_rows<Work<8, 12, 8, 1>>();
  add_rows<Work<8, 12, 8, 1, 1000>>();
  add_rows<Work<64, 128, 128, 10, 2>>();
  add_rows<Work<784, 256, 128, 10, 1000>>();
  add_rows<Work<512, 1024, 1024, 10, 2>>();
  add_rows<Work<512, 1024, 1024, 10, 4>>();
  add_rows<Work<512, 1024, 1024, 10, 20>>();
  add_fit<Work<12, 32, 16, 3, 16>>();
  add_fit<Work<20, 64, 32, 10, 64>>();
  add_fit<Work<32, 64, 64, 100, 256>>();
  add_files();
}

}  // namespace dense
