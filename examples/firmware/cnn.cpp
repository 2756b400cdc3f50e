// The device classifies pictures in int8, with weights in flash and no floating point.
#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "board/board.hpp"
#include "network.hpp"
#include "pictures.hpp"
#include "shapes_weights.hpp"

using namespace tautnn;
using board::print_line;

namespace {

constexpr View<Shapes, std::int8_t> net{shapes_weights};
Workspace<Shapes, std::int8_t> workspace;

std::size_t right = 0, matching = 0;

void classify() {
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const auto scores = net(pictures[i], workspace);
    // The pictures show the classes in turn.
    right += scores[i % scores.size()] == std::ranges::max(scores) ? 1 : 0;
    matching += scores == host_scores[i] ? 1 : 0;
  }
}

}  // namespace

int run() {
  const std::size_t stack = board::stack_use(classify);
  print_line("Classified ", right, " of ", pictures.size(), " pictures correctly.");
  print_line(matching, " results have exactly the host's bytes.");
  print_line("The CNN took ", sizeof workspace, " bytes of workspace and ", stack, " of stack.");
  return matching == pictures.size() && 10 * right >= 9 * pictures.size() ? 0 : 1;
}
