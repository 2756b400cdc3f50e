#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <utility>

#include "tautnn/math/random.hpp"

extern "C" char* openblas_get_corename();
extern "C" void openblas_set_num_threads(int count);

namespace harness {
namespace {

std::vector<Entry>& entries() {
  static std::vector<Entry> all;
  return all;
}

std::string name_of(const Entry& entry) {
  return entry.table + "/" + entry.row + "/" + entry.contender;
}

/// Keeps each name's fastest repetition, which is the one that other programs disturbed least.
struct Fastest : benchmark::BenchmarkReporter {
  std::map<std::string, double> nanoseconds;

  bool ReportContext(const Context&) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      double& best = nanoseconds.try_emplace(run.run_name.function_name, HUGE_VAL).first->second;
      best = std::min(best, run.GetAdjustedRealTime());
    }
  }
};

/// The values of one field among a table's entries, in order of appearance.
std::vector<std::string> distinct(std::string Entry::* field, const std::string& table = "") {
  std::vector<std::string> values;
  for (const Entry& entry : entries()) {
    const bool is_new = std::find(values.begin(), values.end(), entry.*field) == values.end();
    if (is_new && (table.empty() || entry.table == table)) values.push_back(entry.*field);
  }
  return values;
}

bool agrees(const Entry& entry) {
  const Entry& first = *std::find_if(entries().begin(), entries().end(), [&](const Entry& other) {
    return other.table == entry.table && other.row == entry.row;
  });
  const auto close = [](float a, float b) { return std::abs(a - b) <= 1e-4F * (1 + std::abs(b)); };
  const bool same =
      !entry.outputs.empty() && std::equal(entry.outputs.begin(), entry.outputs.end(),
                                           first.outputs.begin(), first.outputs.end(), close);
  if (!same)
    std::fprintf(stderr, "%s disagrees with %s\n", name_of(entry).c_str(), first.contender.c_str());
  return same;
}

void print_table(const std::string& table, const std::map<std::string, double>& nanoseconds) {
  const auto contenders = distinct(&Entry::contender, table);
  std::printf("\n| %s |", table.c_str());
  for (const std::string& contender : contenders) std::printf(" %s |", contender.c_str());
  std::printf("\n| --- |");
  for (std::size_t i = 0; i < contenders.size(); ++i) std::printf(" --- |");

  std::vector<double> log_sums(contenders.size()), counts(contenders.size());
  for (const std::string& row : distinct(&Entry::row, table)) {
    const auto time_of = [&](std::size_t i) {
      return nanoseconds.find(name_of({table, row, contenders[i], {}, {}}));
    };
    if (time_of(0) == nanoseconds.end()) continue;
    std::printf("\n| %s |", row.c_str());
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if (time_of(i) != nanoseconds.end()) {
        const double time = time_of(i)->second, ratio = time / time_of(0)->second;
        std::printf(time < 1000  ? " %.3g ns"
                    : time < 1e6 ? " %.3g us"
                                 : " %.3g ms",
                    time < 1000  ? time
                    : time < 1e6 ? time / 1e3
                                 : time / 1e6);
        if (i > 0) std::printf(" (%.2fx)", ratio);
        log_sums[i] += std::log(ratio);
        ++counts[i];
      }
      std::printf(" |");
    }
  }
  std::printf("\n| Geometric mean | |");
  for (std::size_t i = 1; i < contenders.size(); ++i)
    std::printf(" %.2fx |", std::exp(log_sums[i] / counts[i]));
  std::printf("\n");
}

}  // namespace

void add(Entry entry) { entries().push_back(std::move(entry)); }

std::vector<float> random_values(std::size_t count, unsigned seed, float scale) {
  const tautnn::Random random{tautnn::Seed{seed}};
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<float>(random.symmetric(i, scale));
  return values;
}

int run(int argc, char** argv) {
  openblas_set_num_threads(1);
  if (!std::all_of(entries().begin(), entries().end(), agrees)) return 1;
  std::printf(
      "Outputs agree. One thread; OpenBLAS kernel: %s. In brackets: time over the first "
      "column's.\n",
      openblas_get_corename());

  std::vector<std::string> defaults{"--benchmark_repetitions=15",
                                    "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> arguments{argv[0]};
  for (std::string& option : defaults) arguments.push_back(option.data());
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 1;

  for (const Entry& entry : entries())
    benchmark::RegisterBenchmark(name_of(entry).c_str(), entry.run)->MinTime(0.01);
  Fastest fastest;
  benchmark::RunSpecifiedBenchmarks(&fastest);
  for (const std::string& table : distinct(&Entry::table)) print_table(table, fastest.nanoseconds);
  return 0;
}

}  // namespace harness
