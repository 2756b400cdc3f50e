#include "signals/suite.hpp"

namespace signals {

TEST_CASE_TEMPLATE_INVOKE(signal_suite, On<PureXtensor, float>);

}  // namespace signals
