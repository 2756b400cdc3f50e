// Checks one inference against the host, and prints: the instructions and stack bytes that it
// takes, then the planned bytes, weight bytes and multiply-adds that the compiler states.
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "board/board.hpp"
#include "networks.hpp"

using namespace budgets;

namespace {

float output[max_size];

void infer_once() { infer(input.data(), output); }

constexpr std::uint32_t known_instructions = 1'000'000;

void run_known_instructions() {
  std::uint32_t turns = known_instructions / 2;
  asm volatile("1: subs %0, #1\n bne 1b" : "+r"(turns) : : "cc");
}

/// SysTick counts down through 24 bits, at a rate that QEMU's -icount ties to instructions.
std::uint64_t ticks(void (*function)(), std::size_t repeats) {
  enum Register : std::uint8_t { control, reload, current };
  constexpr std::uint32_t top = 0xFFFFFF, enable_on_processor_clock = 5;
  auto* const timer = reinterpret_cast<volatile std::uint32_t*>(0xE000E010);
  timer[reload] = top;
  timer[control] = enable_on_processor_clock;
  const std::uint32_t start = timer[current];
  for (std::size_t i = 0; i < repeats; ++i) function();
  return (start - timer[current]) & top;
}

}  // namespace

int run() {
  const std::size_t stack = board::stack_use(infer_once);
  for (std::size_t i = 0; i < subject.outputs; ++i) {
    if (!(std::abs(output[i] - subject.host_output[i]) <= 1e-5F)) {
      board::print_line("Output ", i, " differs from the host's.");
      return 1;
    }
  }
  constexpr std::size_t repeats = 100;
  const auto instructions = static_cast<std::size_t>(
      ticks(infer_once, repeats) * known_instructions / ticks(run_known_instructions, 1) / repeats);
  board::print_line(instructions, " ", stack, " ", subject.planned_bytes, " ", subject.weight_bytes,
                    " ", subject.multiply_adds);
  return 0;
}
