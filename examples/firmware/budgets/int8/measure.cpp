// Checks one inference against the host, and prints its instructions, and the bytes of its stack,
// its weights and the test data.
#include <cstddef>
#include <cstdint>

#include "board/board.hpp"
#include "subject.hpp"

int run() {
  // Volatile, like a sensor, so that the empty image has no memcpy.
  volatile std::int8_t* input = subject.input.data();
  for (const std::int8_t value : subject.sample) *input++ = value;
  const std::size_t stack = board::stack_use(infer);
  for (std::size_t i = 0; i < subject.output.size(); ++i) {
    if (subject.output[i] != subject.host_output[i]) {
      board::print_line("Output ", i, " differs from the host's.");
      return 1;
    }
  }
  board::print_line(board::count_instructions(infer, 1), " ", stack, " ", subject.weight_bytes, " ",
                    subject.sample.size() + subject.host_output.size());
  return 0;
}
