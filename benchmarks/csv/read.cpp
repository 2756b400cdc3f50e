// Reads one CSV file, and prints the seconds that took, the rows and the sum of the features, then
// Linux's account of the process, which has its peak memory.
// compare.py runs it beside pandas and polars.
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <numeric>

#include "tautnn/data/csv.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: benchmark_csv FILE\n";
    return 2;
  }
  try {
    const auto start = std::chrono::steady_clock::now();
    const tautnn::Dataset data = tautnn::read_csv(argv[1]);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::cout << std::setprecision(12) << seconds.count() << ' ' << data.size() << ' '
              << std::accumulate(data.x.begin(), data.x.end(), 0.0) << '\n'
              << std::ifstream{"/proc/self/status"}.rdbuf();
  } catch (const tautnn::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
