#include "harness.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <string_view>
#include <utility>

#include "tautnn/engines/kernels/registers.hpp"
#include "tautnn/engines/threads.hpp"

extern "C" char* openblas_get_corename();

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
      note(run.run_name.function_name, run.GetAdjustedRealTime());
    }
  }

  void note(const std::string& name, double time) {
    double& best = nanoseconds.try_emplace(name, time).first->second;
    best = std::min(best, time);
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
      entry.outputs.empty() || std::equal(entry.outputs.begin(), entry.outputs.end(),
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
        // From 999.5 on, three digits would round to a thousand.
        const int unit = time < 999.5 ? 0 : time < 999.5e3 ? 1 : time < 999.5e6 ? 2 : 3;
        std::printf(" %.3g %s", time / std::pow(1e3, unit),
                    std::array{"ns", "us", "ms", "s"}.at(static_cast<std::size_t>(unit)));
        if (i > 0) std::printf(" (%.2fx)", ratio);
        log_sums[i] += std::log(ratio);
        ++counts[i];
      }
      std::printf(" |");
    }
  }
  std::printf("\n| Geometric mean | |");
  for (std::size_t i = 1; i < contenders.size(); ++i)
    std::printf(counts[i] > 0 ? " %.2fx |" : " |", std::exp(log_sums[i] / counts[i]));
  std::printf("\n");
}

void add_peers(const std::string& path) {
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields{line};
    Entry entry;
    for (std::string* name : {&entry.table, &entry.row, &entry.contender})
      std::getline(fields, *name, '\t');
    fields >> entry.nanoseconds;
    entry.outputs.assign(std::istream_iterator<float>{fields}, {});
    add(entry);
  }
}

}  // namespace

void add(Entry entry) { entries().push_back(std::move(entry)); }

void add_peak(const std::string& table, const std::string& row, double count) {
  using namespace tautnn;
  using V = kernels::VectorFor<float, true, std::size_t>;
  constexpr std::size_t chains = 12;
  const auto rounds = static_cast<std::size_t>(count / chains / math::lane_count<V>);
  add({table, row, "FMA peak", {}, [rounds](benchmark::State& state) {
         const volatile float seed = 0.5F;
         const V factor(seed), term(seed);
         for ([[maybe_unused]] auto _ : state) {
           V sums[chains];
           detail::unroll<chains>([&](auto c) { sums[c] = V(seed); });
           for (std::size_t i = 0; i < rounds; ++i) {
             detail::unroll<chains>([&](auto c) TAUTNN_LAMBDA {
               sums[c] = math::multiply_add(sums[c], factor, term);
             });
           }
           detail::unroll<chains>([&](auto c) TAUTNN_LAMBDA {
             benchmark::DoNotOptimize(math::sum_of_lanes(sums[c]));
           });
         }
       }});
}

int run(int argc, char** argv) {
  tautnn::set_num_threads(1);
  std::vector<std::string> defaults{"--benchmark_repetitions=15",
                                    "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> arguments{argv[0]};
  for (std::string& option : defaults) arguments.push_back(option.data());
  for (int i = 1; i < argc; ++i) {
    constexpr std::string_view peers = "--peers=";
    if (std::string_view{argv[i]}.starts_with(peers))
      add_peers(argv[i] + peers.size());
    else
      arguments.push_back(argv[i]);
  }
  if (!std::all_of(entries().begin(), entries().end(), agrees)) return 1;
  std::printf("Outputs agree. OpenBLAS kernel: %s. In brackets: time over the first column's.\n",
              openblas_get_corename());

  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 1;

  Fastest fastest;
  for (const Entry& entry : entries()) {
    if (entry.run)
      benchmark::RegisterBenchmark(name_of(entry).c_str(), entry.run)->MinTime(0.01)->UseRealTime();
    else
      fastest.note(name_of(entry), entry.nanoseconds);
  }
  benchmark::RunSpecifiedBenchmarks(&fastest);
  for (const std::string& table : distinct(&Entry::table)) print_table(table, fastest.nanoseconds);
  return 0;
}

}  // namespace harness
