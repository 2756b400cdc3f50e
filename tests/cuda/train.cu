#include "tautnn/cuda.hpp"
// The suites need the back end first.
#include "train/heads.hpp"
#include "train/losses.hpp"
#include "train/optimizers.hpp"

namespace training_checks {

TEST_CASE_TEMPLATE_INVOKE(heads_suite, Cuda);
TEST_CASE_TEMPLATE_INVOKE(loss_suite, Cuda);
TEST_CASE_TEMPLATE_INVOKE(optimizer_suite, Cuda);

}  // namespace training_checks
