#include "tautnn/cuda.hpp"
// The suite needs the back end first.
#include "ops/suite.hpp"

namespace op_networks {

TEST_CASE_TEMPLATE_INVOKE(op_suite, On<Cuda, float>);

}  // namespace op_networks
