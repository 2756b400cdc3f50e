// check_gradients as an assertion.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "tautnn/core.hpp"

namespace testing {

template <class Net, class Backend = tautnn::Cpu>
void check_differences(const tautnn::GradientCheckOptions& options = {}) {
  const tautnn::GradientCheck check = tautnn::check_gradients<Net, Backend>(options);
  CHECK_MESSAGE(check.passed, std::string(check.worst) << " is off by " << check.max_error);
}

}  // namespace testing
