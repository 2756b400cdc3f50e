#include "train/losses.hpp"
#include "train/optimizers.hpp"

namespace training_checks {

TEST_CASE_TEMPLATE_INVOKE(loss_suite, Cpu);
TEST_CASE_TEMPLATE_INVOKE(optimizer_suite, Cpu);

TEST_CASE("losses and optimizers equal PyTorch's in double") {
  check_losses<double, Cpu>();
  check_optimizers<double, Cpu>();
}

}  // namespace training_checks
