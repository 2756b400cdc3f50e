#include "ops/suite.hpp"

namespace op_networks {

TEST_CASE_TEMPLATE_INVOKE(op_suite, On<PureXtensor, double>);

}  // namespace op_networks
