// What only run time can tell about a call of a primitive: sizes that follow the batch, and
// matrices that share memory. Users' layers are checked, and a mistake goes to the misuse handler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tautnn/formulas/aliasing.hpp"
#include "tautnn/support/misuse.hpp"

namespace tautnn::ops::checks {

template <class... Numbers>
TAUTNN_INLINE constexpr bool require(bool sound, const char* format, Numbers... numbers) {
  if (!sound) detail::call_misuse_handler(detail::misuse(format, "a layer's formula", numbers...));
  return sound;
}

/// Whether `m` has this size, or with `Broadcasts` can be broadcast to it.
template <bool Broadcasts = false, class M>
TAUTNN_INLINE constexpr bool has_size(const M& m, std::size_t rows, std::size_t columns) {
  return require((m.rows == rows || (Broadcasts && is_one<typename M::Rows>)) &&
                     (m.columns == columns || (Broadcasts && is_one<typename M::Columns>)),
                 "%s has a matrix of [%.0f, %.0f] where it needs [%.0f, %.0f]", std::size_t{m.rows},
                 std::size_t{m.columns}, rows, columns);
}

template <class E>
TAUTNN_INLINE constexpr bool broadcasts_to(const E& e, std::size_t rows, std::size_t columns) {
  return all_matrices(
      e, [&](const auto& m) TAUTNN_LAMBDA { return has_size<true>(m, rows, columns); });
}

/// Whether `source` has no element of `target`. Otherwise the order of an engine's loops would
/// decide the result.
template <class Source, class Target>
TAUTNN_INLINE constexpr bool is_apart([[maybe_unused]] const Source& source,
                                      [[maybe_unused]] const Target& target) {
  if constexpr (may_alias<Source, Target>) {
    return TAUTNN_IS_CONSTANT_EVALUATED() ||
           require(!overlap(source, target),
                   "%s reads other elements of its destination than the one that it writes; assign "
                   "it to a Temporary first");
  }
  return true;
}

/// Whether the formula reads `target` only at the element that is being written.
template <class E, class Target>
TAUTNN_INLINE constexpr bool reads_in_step(const E& e, const Target& target) {
  return all_matrices(e, [&](const auto& m) TAUTNN_LAMBDA {
    return same_elements(m, target) || is_apart(m, target);
  });
}

/// Whether the formula's product or gather, if it has one, suits the destination.
template <class A>
TAUTNN_INLINE constexpr bool product_is_sound([[maybe_unused]] const A& a) {
  if constexpr (A::Source::products == 0) {
    return true;
  } else if constexpr (auto p = product_in(a.formula); requires { p.sources; }) {
    return detail::unpack(p.sources, [&](const auto&... source) TAUTNN_LAMBDA {
      return (is_apart(source, a.matrix) && ...);
    });
  } else {
    return require(std::size_t{p.left.columns()} == p.right.rows(),
                   "%s has a matmul of %.0f columns with %.0f rows", std::size_t{p.left.columns()},
                   std::size_t{p.right.rows()}) &&
           has_size(a.matrix, p.left.rows(), p.right.columns()) &&
           is_apart(p.left.matrix, a.matrix) && is_apart(p.right.matrix, a.matrix);
  }
}

/// Whether `a` can run in one loop with `all`, of which it is one.
template <class A, class... All>
TAUTNN_INLINE constexpr bool runs_among(const A& a, const All&... all) {
  return (has_size(all.matrix, a.matrix.rows, a.matrix.columns) && ...) &&
         broadcasts_to(a.formula, a.matrix.rows, a.matrix.columns) && product_is_sound(a) &&
         (reads_in_step(a.formula, all.matrix) && ...);
}

template <class... All>
TAUTNN_INLINE constexpr bool can_assign(const All&... all) {
  return (runs_among(all, all...) && ...);
}

/// Whether each row of `source` has an index that is a row of `target`. Only the host reads them.
template <class Target, class Indices, class Source>
TAUTNN_INLINE constexpr bool can_scatter(const Target& target, const Indices& indices,
                                         const Source& source) {
  bool sound = has_size(indices, source.rows, 1) && is_apart(source, target);
  if constexpr (std::is_pointer_v<decltype(indices.data)>) {
    for (std::size_t row = 0; sound && row < source.rows; ++row) {
      const auto index = static_cast<double>(indices.data[row]);
      sound = require(math::is_finite(index) && index >= 0 &&
                          index < static_cast<double>(std::size_t{target.rows}),
                      "%s scatters to row %g of %.0f", index, std::size_t{target.rows});
    }
  }
  return sound;
}

}  // namespace tautnn::ops::checks
