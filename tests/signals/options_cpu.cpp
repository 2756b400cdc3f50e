#include "signals/option_suite.hpp"

namespace signals {

TEST_CASE_TEMPLATE_INVOKE(option_suite, On<Cpu, float>);

}  // namespace signals
