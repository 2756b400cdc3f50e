// tautnn beside hand-written Eigen, and beside the results of peers in other processes.
#include "dense/work.hpp"
#include "signals/wavenets.hpp"
#include "signals/work.hpp"
#include "tiny/work.hpp"
#include "transformer/work.hpp"

int main(int argc, char** argv) {
  dense::add_tautnn_samples();
  dense::add_eigen_samples();
  dense::add_tautnn_training();
  dense::add_eigen_training();
  dense::add_xtensor_training();
  dense::add_scaling();
  dense::add_calls();
  signals::add_tautnn_streams();
  signals::add_tautnn_voices();
  signals::add_eigen_streams();
  signals::add_tautnn_wavenets();
  signals::add_tautnn_images();
  signals::add_tautnn_training();
  tiny::add_images();
  tiny::add_batches();
  transformer::add_tautnn();
  return harness::run(argc, argv);
}
