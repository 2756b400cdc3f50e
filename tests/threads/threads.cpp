// What the library promises about threads. Under ThreadSanitizer, a race fails these too.
#include "tautnn/engines/threads.hpp"

#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include "tautnn/batch/training.hpp"
#include "tautnn/core.hpp"

using namespace tautnn;

namespace {

constexpr std::size_t thread_count = 3;

/// Checks that `work(i)` gives on threads that run at once what it then gives on this one. Threads
/// go first, so that they meet whatever is set up at first use.
template <class Work>
void check_same_on_threads(const Work& work) {
  std::array<decltype(work(0)), thread_count> results;
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (std::size_t i = 0; i < thread_count; ++i) {
    threads.emplace_back([&, i] { results[i] = work(i); });
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t i = 0; i < thread_count; ++i) CHECK(results[i] == work(i));
}

Tensor<> inputs(std::size_t rows, std::size_t columns, std::size_t seed) {
  Tensor<> x(std::array<std::size_t, 2>{rows, columns});
  for (std::size_t i = 0; i < x.size(); ++i) x.data()[i] = static_cast<float>((i + seed) % 11) / 8;
  return x;
}

}  // namespace

TEST_CASE("workers run each piece once, and the caller sees what they wrote") {
  constexpr std::size_t pieces = 3;
  std::array<int, pieces> runs{};
  for (int job = 0; job < 50; ++job) {
    // No piece ends before all have begun, so each is on a thread of its own.
    std::atomic<std::size_t> begun{0};
    detail::Workers::share(pieces, [&](std::size_t i) {
      ++begun;
      while (begun < pieces) std::this_thread::yield();
      ++runs[i];
    });
    CHECK(runs == std::array{job + 1, job + 1, job + 1});
  }
}

TEST_CASE("several threads give the workers jobs at once") {
  check_same_on_threads([](std::size_t caller) {
    std::array<std::size_t, 4> sums{};
    for (int job = 0; job < 300; ++job) {
      detail::Workers::share(sums.size(), [&](std::size_t i) { sums[i] += caller + i; });
    }
    return sums;
  });
}

TEST_CASE("threads call one model, on batches and on single samples") {
  const Model<Sequential<Linear<5, 12>, BatchNorm1d<12>, ReLU, Linear<12, 2>>> model{Seed{1}};
  check_same_on_threads([&](std::size_t i) { return Tensor<>{model(inputs(300, 5, i))}; });
  check_same_on_threads([&](std::size_t i) {
    return model(std::array<float, 5>{1, 2, 3, 4, static_cast<float>(i)});
  });
}

TEST_CASE("threads train models of their own, whose products are shared") {
  if (detail::blas_from <= std::size_t{130} * 131) {
    MESSAGE("skipped: without AVX2 or NEON, products of this size go to BLAS");
    return;
  }
  const std::size_t usual = get_num_threads();
  set_num_threads(2);
  check_same_on_threads([](std::size_t i) {
    Model<Sequential<Linear<130, 131>>> model{Seed{i}};
    Trainer trainer{model, SGD{}};
    const Tensor<> x = inputs(600, 130, i);
    mse_loss(trainer.forward(x), inputs(600, 131, i)).backward();
    trainer.step();
    return Tensor<>{model(x)};
  });
  set_num_threads(usual);
}

TEST_CASE("streams on several threads share one model") {
  Model<Sequential<GRU<1, 4>, Linear<4, 1>>> model{Seed{1}};
  const Stream original{model};
  check_same_on_threads([&](std::size_t i) {
    Stream made{model};
    auto copied = original;
    std::array<float, 64> block{copied.step({static_cast<float>(i)})[0]};
    made.process(block, block);
    return block;
  });
}
