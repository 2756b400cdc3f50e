// A Work's weights as Eigen's matrices.
#pragma once

#include "eigen.hpp"
#include "work.hpp"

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
