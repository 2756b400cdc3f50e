// Whole imports, whose headers hold the weights.
#include "cnn_script.hpp"
#include "importer/results.hpp"
#include "policy_dynamo.hpp"
#include "tcn_script.hpp"

TEST_CASE("an imported header gives PyTorch's results") {
  testing::check_sample(policy_dynamo::model, "policy");
  testing::check_sample(cnn_script::model, "cnn");
}

TEST_CASE("an imported header of free length streams") {
  testing::check_stream(tcn_script::model, "tcn");
}
