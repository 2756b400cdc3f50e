#pragma once

#include <stddef.h>
#include <stdint.h>

void run_bytes(const uint8_t* inputs, uint8_t* outputs, size_t samples);
float real_input_of_bytes(uint8_t byte);
float value_of_policy(const float* history, const float* command);
void run_tcn_in_two_parts(const float* dry, float* wet, size_t steps);
