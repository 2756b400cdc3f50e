#include "layers/suite.hpp"

namespace layer_checks {

// In double, the suite shares its compiled formulas with check_gradients.
TEST_CASE_TEMPLATE_INVOKE(layer_suite, On<PureXtensor, double>);

}  // namespace layer_checks
