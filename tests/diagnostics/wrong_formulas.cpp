// Formulas in a user's layer whose sizes do not fit, in the form of wrong_programs.cpp.
#include <tautnn/formulas/matrix.hpp>
#include <tautnn/formulas/primitives.hpp>
// Those came first, so that an error has a short chain of includes above it.
#include <tautnn/engines/cpu.hpp>

using namespace tautnn;

// The mistakes are made on plain matrices, so that the compiler's trace stays short.
void run(float* memory) {
  using ops::Index;
  constexpr ops::Primitives<Cpu::Engine> pass{};
  const auto x = ops::matrix(memory, Index<4>{}, Index<8>{});
  [[maybe_unused]] const auto gain = ops::matrix(memory, Index<1>{}, Index<3>{});
  [[maybe_unused]] const auto square = ops::matrix(memory, Index<8>{}, Index<8>{});
  pass.assign(x, x * 2);

#if defined(NARROW_OPERAND)
  // expect: must have the size of its destination
  pass.assign(x, x * gain);
#elif defined(TALL_OPERAND)
  // expect: must have the size of its destination
  pass.assign(x, matmul(x, square) + square);
#elif defined(NARROW_SUMS)
  // expect: one element for each result
  pass.column_sums(gain, x);
#elif defined(UNEQUAL_DESTINATIONS)
  // expect: must be of one size
  pass.assign_all(assignment(x, 0), assignment(square, 0));
#elif defined(PRODUCT_IN_A_LOOP)
  // expect: needs an assign of its own
  pass.assign_all(assignment(x, matmul(x, square)));
#elif defined(RAGGED_RESHAPE)
  // expect: do not fill such rows
  ops::reshaped<5>(x);
#endif
}
