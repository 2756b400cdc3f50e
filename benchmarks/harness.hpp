// Runs contenders side by side under Google Benchmark, checks that they agree, and prints ratios.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "values.hpp"

namespace harness {

/// One implementation of one piece of work. Several entries of one contender are its variants, and
/// the fastest counts.
struct Entry {
  std::string table, row, contender;
  /// What it computed, which must agree with the first entry of its row. Empty only for a
  /// yardstick.
  std::vector<float> outputs;
  std::function<void(benchmark::State&)> run;
  /// For a peer in another process, in place of `run`.
  double nanoseconds = 0;
};

void add(Entry entry);

/// Adds the time that `count` multiply-adds take in registers alone: its ratio is the share of the
/// peak.
void add_peak(const std::string& table, const std::string& row, double count);

/// Times all entries, and prints each table with every contender's time as a ratio to the first's.
/// `--peers=FILE` adds lines of table, row, contender, nanoseconds and outputs, between tabs.
int run(int argc, char** argv);

}  // namespace harness
