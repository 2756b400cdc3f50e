// Element-wise work, broadcasts and reductions of any engine, against plain arithmetic.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>

#include "block.hpp"

namespace testing {

template <class T, std::size_t Width, class Rows>
void check_primitives(const auto& primitives, Rows rows) {
  using std::size_t;
  INFO(size_t{rows} << " x " << Width);
  constexpr Index<Width> width;
  constexpr Index<1> one;
  auto a = block<T>(rows, width, 1), out = block<T>(rows, width, 2);
  auto row = block<T>(one, width, 3), row_out = row;
  auto column = block<T>(rows, one, 4), column_out = column;
  auto number = block<T>(one, one, 5);

  primitives.assign(out.matrix(), square(a.matrix()) - 3);
  CHECK(out.holds([&](size_t r, size_t c) { return a(r, c) * a(r, c) - 3; }));
  primitives.assign(out.matrix(), a.matrix() * row.matrix() + column.matrix());
  CHECK(out.holds([&](size_t r, size_t c) { return a(r, c) * row(0, c) + column(r, 0); }));

  // The added constant shows any unused lane that gets counted.
  primitives.column_sums(row_out.matrix(), a.matrix() + 1);
  CHECK(row_out.holds(
      [&](size_t, size_t c) { return sum(rows, [&](size_t r) { return a(r, c) + 1; }); }));
  const auto row_sum = [&](size_t r, size_t = 0) {
    return sum(Width, [&](size_t c) { return a(r, c) + row(0, c) + 1; });
  };
  primitives.row_sums(column_out.matrix(), a.matrix() + row.matrix() + 1);
  CHECK(column_out.holds(row_sum));
  primitives.total(number.matrix(), a.matrix() + row.matrix() + 1);
  CHECK(number.holds([&](size_t, size_t) { return sum(rows, row_sum); }));
  primitives.total(number.matrix(), a.matrix() + 1);
  CHECK(number.holds(
      [&](size_t, size_t) { return sum(rows * Width, [&](size_t i) { return a(0, i) + 1; }); }));
  primitives.row_maxima(column_out.matrix(), -square(a.matrix()) - 1);
  CHECK(column_out.holds([&](size_t r, size_t) {
    T largest = -100;
    for (size_t c = 0; c < Width; ++c) largest = std::max(largest, -a(r, c) * a(r, c) - 1);
    return largest;
  }));
}

}  // namespace testing
