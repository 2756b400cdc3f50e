#include "tautnn/cuda.hpp"
// The suite needs the back end first.
#include "infer/users_layers.hpp"
#include "layers/suite.hpp"

namespace layer_checks {

TEST_CASE_TEMPLATE_INVOKE(layer_suite, On<Cuda, float>);

}  // namespace layer_checks

TEST_CASE("users' layers") { users_layers::check_all<tautnn::Cuda>(); }
