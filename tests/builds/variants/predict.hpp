// What predict.cpp defines, once for each variant.
#pragma once

#include <tautnn/dispatch.hpp>

struct Answer {
  float output;
  const char* instructions;
};

template <tautnn::Variant>
Answer predict(float x);
