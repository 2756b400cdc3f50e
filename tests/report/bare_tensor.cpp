// A wrong program: a metric has to be told what the outputs are.
#include "tautnn/report/classification_metrics.hpp"

#if defined(BARE_TENSOR)
// expect: say what the outputs are
double score(const tautnn::Tensor<>& outputs, const tautnn::Tensor<>& target) {
  return tautnn::accuracy(outputs, target);
}
#endif
