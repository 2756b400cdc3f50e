// With REJECTED, this must not compile: a metric has to be told what the outputs are.
#include "tautnn/report/classification_metrics.hpp"

double score(const tautnn::Tensor<>& outputs, const tautnn::Tensor<>& target) {
#if defined(REJECTED)
  return tautnn::accuracy(outputs, target);
#else
  return tautnn::accuracy(tautnn::Logits{outputs}, target);
#endif
}
