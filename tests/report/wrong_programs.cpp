// Wrong programs: a metric or loss has to be told truly what the outputs are.
#include "tautnn/graph/call_diagnostics.hpp"
// That came first, so that an error has a short chain of includes above it.
#include "tautnn/report/classification_metrics.hpp"

#if defined(BARE_TENSOR)
// expect: say what the outputs are
double score(const tautnn::Tensor<>& outputs, const tautnn::Tensor<>& target) {
  return tautnn::accuracy(outputs, target);
}
#else
#include "tautnn/batch/training.hpp"
#include "tautnn/core.hpp"

using namespace tautnn;

double score(const Model<Sequential<Linear<2, 1>, Sigmoid>>& model, const Tensor<>& x) {
#if defined(PROBABILITIES_AS_LOGITS)
  // expect: Logits | ends in Sigmoid or Softmax
  return accuracy(Logits{model(x)}, x);
#elif defined(PLAIN_LOSS_OF_PROBABILITIES)
  // expect: BCEWithLogitsLoss | ends in Sigmoid or Softmax
  return binary_cross_entropy_with_logits(model(x), x).item();
#else
  return accuracy(Probabilities{model(x)}, x);
#endif
}
#endif
