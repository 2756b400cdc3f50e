// Eigen, set up as every peer written in it needs.
#pragma once

#include "tautnn/support/portability.hpp"

// Large fixed-size matrices are members of heap objects here.
#define EIGEN_STACK_ALLOCATION_LIMIT 0
TAUTNN_BEGIN_INTRINSICS
#include <Eigen/Core>
TAUTNN_END_INTRINSICS
