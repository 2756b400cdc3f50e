// Start-up code, and output through semihosting, which QEMU and debug probes provide.
#include "board.hpp"

#include <cfloat>
#include <cstddef>
#include <cstdint>

// From the linker script.
extern "C" std::uint32_t data_in_flash[], data_begin[], data_end[], bss_begin[], bss_end[];

extern "C" [[noreturn]] void reset() {
#if defined(__ARM_ARCH_6M__)
  // A Cortex-M0+ faults on unaligned accesses. This makes the Cortex-M3 that stands in do the same.
  *reinterpret_cast<volatile std::uint32_t*>(0xE000ED14) = 0x208;
#else
  // Full access to the floating-point unit and Helium, in the coprocessor access control register.
  *reinterpret_cast<volatile std::uint32_t*>(0xE000ED88) = 0xFU << 20;
#endif
  asm volatile("dsb\n isb" ::: "memory");
  // Volatile, or the compiler calls memcpy and memset, and every image would seem to need them.
  const std::uint32_t* from = data_in_flash;
  for (volatile std::uint32_t* to = data_begin; to != data_end; ++to) *to = *from++;
  for (volatile std::uint32_t* to = bss_begin; to != bss_end; ++to) *to = 0;
  board::stop(run());
}

namespace {

void fault() {
  board::print("The processor faulted.\n");
  board::stop(2);
}

// Reset, the non-maskable interrupt, and the hard fault that every other fault escalates to.
[[gnu::section(".vectors"), gnu::used]] void (*const vectors[])() = {reset, fault, fault};

enum class Request : std::uint8_t { write_text = 0x04, exit_with_status = 0x20 };

void ask_host(Request request, const void* argument) {
  asm volatile("mov r0, %0\n mov r1, %1\n bkpt 0xAB"
               :
               : "r"(static_cast<std::uint32_t>(request)), "r"(argument)
               : "r0", "r1", "memory");
}

void print_digits(std::size_t number, int at_least) {
  if (number >= 10 || at_least > 1) print_digits(number / 10, at_least - 1);
  const char digit[] = {static_cast<char>('0' + number % 10), '\0'};
  board::print(digit);
}

constexpr std::uint32_t known_instructions = 1'000'000;

void run_known_instructions() {
  std::uint32_t turns = known_instructions / 2;
  asm volatile(".syntax unified\n 1: subs %0, #1\n bne 1b" : "+l"(turns) : : "cc");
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

void board::print(const char* text) { ask_host(Request::write_text, text); }

void board::print(std::size_t number) { print_digits(number, 1); }

void board::print(float number) {
  if (number != number) return print("nan");
  if (number < 0) print("-"), number = -number;
  if (number > FLT_MAX) return print("inf");
  std::size_t power = 0;
  if (number >= 1e9F) {
    for (; number >= 10; ++power) number /= 10;
  }
  const auto whole = static_cast<std::size_t>(number);
  print_digits(whole, 1);
  print(".");
  print_digits(static_cast<std::size_t>((number - static_cast<float>(whole)) * 1e6F), 6);
  if (power > 0) print("e"), print(power);
}

void board::stop(int status) {
  constexpr int application_exit = 0x20026;
  const int arguments[] = {application_exit, status};
  for (;;) ask_host(Request::exit_with_status, arguments);
}

std::size_t board::stack_use(void (*function)()) {
  constexpr std::uint32_t paint = 0xA5C3E187;
  volatile std::uint32_t* top = nullptr;
  asm volatile("mov %0, sp" : "=r"(top));
  volatile std::uint32_t* word = top;
  while (word != bss_end) *--word = paint;
  function();
  while (word != top && *word == paint) ++word;
  return static_cast<std::size_t>(top - word) * sizeof *word;
}

std::size_t board::count_instructions(void (*function)(), std::size_t repeats) {
  return static_cast<std::size_t>(ticks(function, repeats) * known_instructions /
                                  ticks(run_known_instructions, 1) / repeats);
}
