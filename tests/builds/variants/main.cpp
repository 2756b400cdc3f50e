// Prints the instruction set that it chose, and 32 * 2 * 0.25 * 3.
#include <cstdio>

#include "predict.hpp"

int main() {
  const Answer answer = tautnn::dispatch([](auto variant) { return predict<variant>(3); });
  std::printf("%s %g\n", answer.instructions, static_cast<double>(answer.output));
}
