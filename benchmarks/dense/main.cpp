// Dense networks in tautnn beside hand-written Eigen.
#include "work.hpp"

int main(int argc, char** argv) {
  dense::add_tautnn_samples();
  dense::add_eigen_samples();
  dense::add_tautnn_training();
  dense::add_eigen_training();
  dense::add_xtensor_training();
  return harness::run(argc, argv);
}
