// The tests of the int8 kernels, on the device.
#include <cstddef>

#include "../../../../tests/engines/int8_checks.hpp"
#include "board/board.hpp"

int run() {
  static int status = 0;
  int8_checks::check_all([](const char* what, std::size_t round) {
    board::print_line("Wrong: ", what, ", round ", round);
    status = 1;
  });
  return status;
}
