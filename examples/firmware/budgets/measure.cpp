// Checks one inference against the host, and prints: the instructions and stack bytes that it
// takes, then the planned bytes, weight bytes and multiply-adds that the compiler states.
#include <cmath>
#include <cstddef>

#include "board/board.hpp"
#include "networks.hpp"

using namespace budgets;

namespace {

float output[max_size];

void infer_once() { infer(input.data(), output); }

}  // namespace

int run() {
  const std::size_t stack = board::stack_use(infer_once);
  for (std::size_t i = 0; i < subject.outputs; ++i) {
    if (!(std::abs(output[i] - subject.host_output[i]) <= 1e-5F)) {
      board::print_line("Output ", i, " differs from the host's.");
      return 1;
    }
  }
  const std::size_t instructions = board::count_instructions(infer_once, 100);
  board::print_line(instructions, " ", stack, " ", subject.planned_bytes, " ", subject.weight_bytes,
                    " ", subject.multiply_adds);
  return 0;
}
