// Reads eight measurements from the serial monitor, and prints the probability of diabetes.
// Try: 6 148 72 35 0 33.6 0.627 50
//
// tautnn needs C++20. If the board's core sets an older standard, the first error says what to do.
#include <tautnn.h>

// Written on a computer by tautnn::export_header, after training on the Pima data.
#include "diabetes_weights.hpp"

// Names are written out, because `using namespace tautnn` would make Arduino's Stream ambiguous.
using Diabetes = tautnn::Sequential<tautnn::Standardize<8>,
                                    tautnn::Linear<8, 12>, tautnn::ReLU,
                                    tautnn::Linear<12, 8>, tautnn::ReLU,
                                    tautnn::Linear<8, 1>, tautnn::Sigmoid>;
constexpr tautnn::View<Diabetes> net{diabetes_weights};

void setup() { Serial.begin(115200); }

void loop() {
  if (Serial.available() == 0) return;
  std::array<float, 8> measurements;
  for (float& value : measurements) value = Serial.parseFloat();
  Serial.find('\n');
  Serial.println(net(measurements)[0]);
}
