// Runs contenders side by side under Google Benchmark, checks that they agree, and prints ratios.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

namespace harness {

/// One implementation of one piece of work. Several entries of one contender are its variants, and
/// the fastest counts.
struct Entry {
  std::string table, row, contender;
  /// What it computed. Every entry of a row must agree with the first.
  std::vector<float> outputs;
  std::function<void(benchmark::State&)> run;
};

void add(Entry entry);

/// Times all entries, and prints each table with every contender's time as a ratio to the first's.
int run(int argc, char** argv);

/// Numbers in [-scale, scale) that depend on `seed` alone.
std::vector<float> random_values(std::size_t count, unsigned seed, float scale = 1);

}  // namespace harness
