// Checks on the messages of errors.
#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "tautnn/support/error.hpp"

namespace testing {

/// Checks that `action` throws a tautnn::Error whose message holds every one of `parts`.
template <class Action>
void check_error(const Action& action, std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const tautnn::Error& error) {
    [[maybe_unused]] const std::string message = error.what();
    for (const std::string_view part : parts) {
      CHECK_MESSAGE(message.find(part) != std::string::npos,
                    "\"" << std::string(part) << "\" is not in: " << message);
    }
    return;
  }
  FAIL_CHECK("nothing was thrown; expected an error with: " << std::string(*parts.begin()));
}

}  // namespace testing
