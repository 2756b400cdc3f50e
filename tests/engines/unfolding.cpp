// Convolutions on an engine that unfolds their windows, and hands the pieces to BLAS.
#include "tautnn/engines/xtensor/engine.hpp"
#include "windows.hpp"

namespace unfolding_tests {

using namespace testing;

TEST_CASE("windows are unfolded in several pieces") {
  constexpr tautnn::ops::Primitives<tautnn::detail::XtensorEngine> lazy{};
  ConvolutionCase<float, 16, 4, 2, Along{9, 3, 2, 1}, Along{40, 3, 1, 1}>::check_gradients(lazy, 9);
  ConvolutionCase<float, 16, 3, 1, Along{9, 3, 2, 1}, Along{40, 3, 2, 1}>::check_gradients(lazy, 9);
  ConvolutionCase<float, 70, 70, 70, Along{}, Along{900, 15, 1, 7}>::check_gradients(lazy, 3);
}

}  // namespace unfolding_tests
