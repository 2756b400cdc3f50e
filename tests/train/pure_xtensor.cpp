#include "train/losses.hpp"
#include "train/optimizers.hpp"

namespace training_checks {

TEST_CASE_TEMPLATE_INVOKE(loss_suite, PureXtensor);
TEST_CASE_TEMPLATE_INVOKE(optimizer_suite, PureXtensor);

}  // namespace training_checks
