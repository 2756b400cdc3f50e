#include "tautnn_learner.hpp"

void dense::add_tautnn_training() {
  for_each_training_work(
      []<class W>(W) { add_training<W, TautnnLearner<W, tautnn::Cpu>>("tautnn"); });
}
