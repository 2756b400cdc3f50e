// Whole imports, whose headers hold the weights.
#include "cnn_script.hpp"
#include "importer/results.hpp"
#include "policy_dynamo.hpp"
#include "tcn_script.hpp"

extern "C" {
#include "importer/caller.h"
}

using testing::converted;

TEST_CASE("an imported header gives PyTorch's results") {
  testing::check_sample(policy_dynamo::model, "policy");
  testing::check_sample(cnn_script::model, "cnn");
}

TEST_CASE("an imported header of free length streams") {
  testing::check_stream(tcn_script::model, "tcn");
}

TEST_CASE("C passes the file's uint8, and gets TFLite Micro's") {
  const testing::Fixture fixture = testing::results_of("bytes", "tflite");
  const auto inputs = converted<std::uint8_t>(fixture.at("input0"));
  const auto expected = converted<std::uint8_t>(fixture.at("output0"));
  std::vector<std::uint8_t> outputs(expected.size());
  run_bytes(inputs.data(), outputs.data(), inputs.size() / 4);
  CHECK(outputs == expected);
  // It was calibrated from -1 to 1, and a step is 1 / 127.5.
  CHECK(std::abs(real_input_of_bytes(0) + 1) < 0.005F);
  CHECK(std::abs(real_input_of_bytes(255) - 1) < 0.005F);
}

TEST_CASE("C runs a float model with several inputs and outputs") {
  const testing::Fixture fixture = testing::results_of("policy");
  const float value = value_of_policy(converted<float>(fixture.at("input0")).data(),
                                      converted<float>(fixture.at("input1")).data());
  testing::check_close("the value", value, fixture.at("output2"));
}

TEST_CASE("C keeps a stream's state between calls, until it resets it") {
  const testing::Fixture fixture = testing::results_of("tcn");
  const auto dry = converted<float>(fixture.at("input0"));
  for (int round = 0; round < 2; ++round) {
    std::vector<float> wet(dry.size());
    run_tcn_in_two_parts(dry.data(), wet.data(), dry.size());
    testing::check_close("the signal", wet, fixture.at("output0"));
  }
}
