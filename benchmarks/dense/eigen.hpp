// Eigen, and a Work's weights in its matrices.
#pragma once

#include "tautnn/support/portability.hpp"
#include "work.hpp"

// Large fixed-size matrices are members of heap objects here.
#define EIGEN_STACK_ALLOCATION_LIMIT 0
TAUTNN_BEGIN_INTRINSICS
#include <Eigen/Core>
TAUTNN_END_INTRINSICS

namespace dense {

template <class W, unsigned Layer>
Eigen::MatrixXf eigen_weight() {
  return Eigen::MatrixXf::Map(W::weight(Layer).data(), W::sizes[Layer], W::sizes[Layer + 1])
      .transpose();
}

template <class W, unsigned Layer>
Eigen::VectorXf eigen_bias() {
  return Eigen::VectorXf::Map(W::bias(Layer).data(), W::sizes[Layer + 1]);
}

}  // namespace dense
