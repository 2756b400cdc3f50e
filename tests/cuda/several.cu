#include "tautnn/cuda.hpp"
// The suite needs the back end first.
#include "batch/several.hpp"

TEST_CASE("batches of several inputs and outputs") {
  several::check_heads<tautnn::Cuda>();
  several::check_mixer<tautnn::Cuda>();
}
