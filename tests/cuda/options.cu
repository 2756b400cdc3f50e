#include "cuda/against_cpu.hpp"
#include "signals/option_suite.hpp"

namespace signals {

TEST_CASE_TEMPLATE_INVOKE(option_suite, On<Cuda, float>);

}  // namespace signals
