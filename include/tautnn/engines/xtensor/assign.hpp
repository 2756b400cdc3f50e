// Assigning xtensor expressions row by row.
//
// xtensor's own assigners take one expression at a time, and work out how to step through it at run
// time. Here that is known, and several share a loop, as the three updates of Adam do.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/engines/xtensor/function.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// Where the registers of an expression go: they replace what is there, or add to it.
template <class Rows>
struct RegisterTarget {
  Rows rows;
  bool adding;

  TAUTNN_INLINE void write(std::size_t row, std::size_t column, typename Rows::Vector value) const {
    if (adding) value = value + rows(row, column);
    kernels::store_to(rows.address(row, column), value, rows.count);
  }
};

template <class Strip, class A>
TAUTNN_INLINE auto target_of(const Strip& strip, const A& a) {
  using T = typename A::Element;
  return RegisterTarget<decltype(strip.template stored<T>(a.matrix))>{
      strip.template stored<T>(a.matrix), a.adding()};
}

/// What a formula's product or gather stands for: itself, or what the destination already holds.
enum class Products : std::uint8_t { computed, stored };

template <Products Given, class Strip, class A>
TAUTNN_INLINE auto source_of(const Strip& strip, const A& a) {
  if constexpr (A::Source::products == 0) {
    return as_expression(strip, a.formula);
  } else if constexpr (Given == Products::computed) {
    return as_expression(strip, a.formula, strip.compute(ops::product_in(a.formula)));
  } else {
    return as_expression(strip, a.formula, strip.read(a.matrix));
  }
}

/// `target = expression`, to be run register by register.
template <class Target, class Expression>
struct Statement {
  Target target;
  Expression expression;
};

template <Products Given>
struct Statements {
  template <class Strip, class... As>
  TAUTNN_INLINE auto operator()(const Strip& strip, const As&... a) const {
    return Pack<Statement<decltype(target_of(strip, a)), decltype(source_of<Given>(strip, a))>...>{
        {{target_of(strip, a), source_of<Given>(strip, a)}}...};
  }
};

/// Runs assignments of one size in order, in a single loop. Like the reductions it is flattened,
/// because g++ would not always inline xtensor's functions.
template <Products Given, class First, class... Rest>
TAUTNN_FLATTEN inline void assign_rows(const First& first, const Rest&... rest) {
  constexpr bool flat = Given == Products::stored && (First::flat && ... && Rest::flat);
  auto grid = grid_of<typename First::Element, flat>(first.matrix.rows, first.matrix.columns);
  auto parts = grid.parts(Statements<Given>{}, field_by_field(first), field_by_field(rest)...);
  for (std::size_t row = 0; row < grid.rows; ++row) {
    grid.for_each_register(parts, [row](const auto& statements, std::size_t column) TAUTNN_LAMBDA {
      unpack(statements, [=](const auto&... each) TAUTNN_LAMBDA {
        (each.target.write(row, column, each.expression.unchecked(row, column)), ...);
      });
    });
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
