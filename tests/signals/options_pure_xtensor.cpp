#include "signals/option_suite.hpp"

namespace signals {

// In double, where gradients are held to 1e-9.
TEST_CASE_TEMPLATE_INVOKE(option_suite, On<PureXtensor, double>);

}  // namespace signals
