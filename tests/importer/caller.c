// Calls imported models as a C project does. caller.h declares these for the tests.
#include "caller.h"

#include "bytes.h"
#include "policy_dynamo.h"
#include "tcn_script.h"

void run_bytes(const uint8_t* inputs, uint8_t* outputs, size_t samples) {
  for (size_t i = 0; i < samples; ++i)
    bytes_run(inputs + i * BYTES_INPUT_SIZE, outputs + i * BYTES_OUTPUT_SIZE);
}

float real_input_of_bytes(uint8_t byte) {
  return BYTES_INPUT_SCALE * (float)(byte - BYTES_INPUT_ZERO_POINT);
}

float value_of_policy(const float* history, const float* command) {
  float action[POLICY_DYNAMO_OUTPUT0_SIZE], spread[POLICY_DYNAMO_OUTPUT1_SIZE], value;
  policy_dynamo_run(history, command, action, spread, &value);
  return value;
}

void run_tcn_in_two_parts(const float* dry, float* wet, size_t steps) {
  tcn_script_reset();
  tcn_script_run(dry, wet, 1);
  tcn_script_run(dry + 1, wet + 1, steps - 1);
}
