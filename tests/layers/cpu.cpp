#include "layers/suite.hpp"

namespace layer_checks {

TEST_CASE_TEMPLATE_INVOKE(layer_suite, On<Cpu, float>);

}  // namespace layer_checks
