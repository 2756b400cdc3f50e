// The device filters a signal as it arrives, with weights in flash and a few words of state.
#include <cmath>
#include <cstddef>

#include "board/board.hpp"
#include "filter_weights.hpp"
#include "network.hpp"
#include "samples.hpp"

using namespace tautnn;
using board::print_line;

namespace {

constexpr View<Filter> net{filter_weights};
constinit Stream<Filter> stream{net};

std::size_t matching = 0;

void filter() {
  for (std::size_t t = 0; t < readings.size(); ++t) {
    const auto [output] = stream.step(readings[t]);
    matching += std::abs(output - host_filtered[t][0]) <= 1e-5F ? 1 : 0;
  }
}

}  // namespace

int run() {
  const std::size_t stack = board::stack_use(filter);
  print_line(matching, " of ", readings.size(), " steps are within 0.00001 of the host's.");
  print_line("The stream took ", sizeof stream, " bytes of state and ", stack, " of stack.");
  return matching == readings.size() ? 0 : 1;
}
