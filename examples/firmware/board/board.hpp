// What a program gets from the board: text output, a way to stop, and measurements.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

/// The program. The start-up code calls it, and stops with its result.
int run();

namespace board {

void print(const char* text);
void print(std::size_t number);
/// Cut after six decimals. From a billion on, it has a power of ten.
void print(float number);

template <std::integral Integer>
void print(Integer number) {
  static_assert(sizeof number <= sizeof(std::size_t));
  const bool negative = std::cmp_less(+number, 0);
  if (negative) print("-");
  const auto bits = static_cast<std::size_t>(+number);
  print(negative ? 0 - bits : bits);
}

template <class... Parts>
void print_line(Parts... parts) {
  (print(parts), ..., print("\n"));
}

/// Ends the emulation with `status` as QEMU's exit code.
[[noreturn]] void stop(int status);

/// Runs `function`, and returns the most bytes of stack that it used.
std::size_t stack_use(void (*function)());

/// The instructions of one call under QEMU, as a mean. All repeats must take under 500 million.
std::size_t count_instructions(void (*function)(), std::size_t repeats);

}  // namespace board
