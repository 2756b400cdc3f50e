// Checks on what reaches the misuse handler.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "tautnn/support/misuse.hpp"

namespace testing {

/// Checks that `action` reports one misuse, whose message holds `part`.
template <class Action>
void check_misuse(const Action& action, const std::string& part) {
  static char message[512];
  static int count;
  count = 0;
  const tautnn::MisuseHandler before = tautnn::set_misuse_handler([](const tautnn::Misuse& misuse) {
    misuse.describe(message, sizeof message);
    ++count;
  });
  action();
  tautnn::set_misuse_handler(before);
  const std::string seen = count > 0 ? message : "";
  const bool reported = count == 1 && seen.find(part) != std::string::npos;
  CHECK_MESSAGE(reported, "expected \"" << part << "\"; of " << count << " reports: " << seen);
}

}  // namespace testing
