// What every example does with its command line.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>

namespace example {

/// CLI11 would read -1 as a huge unsigned number, and too many digits as the largest number.
inline CLI::Validator at_least(std::int64_t least) {
  return CLI::Range(least, std::int64_t{999'999'999'999'999'999}).description("");
}

/// Runs `program`, which parses with `app`. Any error becomes one line and a non-zero status.
template <class Program>
int exit_status(const CLI::App& app, const Program& program) {
  try {
    program();
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const std::exception& error) {
    std::string line = error.what();
    std::replace(line.begin(), line.end(), '\n', ' ');
    std::cerr << app.get_name() << ": " << line << '\n';
    return 1;
  }
}

}  // namespace example
