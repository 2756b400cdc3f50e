// Calls of primitives as values, for `Primitives::at_once`.
#pragma once

#include <cstdint>

#include "tautnn/support/portability.hpp"

namespace tautnn::ops {

enum class JobKind : std::uint8_t { assign, column_sums, total };

template <JobKind Kind, class D, class E>
struct Job {
  static constexpr JobKind kind = Kind;
  D target;
  E formula;
};

// Each takes the arguments of the primitive with its name.
namespace job {

template <class D, class E>
TAUTNN_INLINE constexpr Job<JobKind::assign, D, E> assign(D target, E formula) {
  return {target, formula};
}

template <class D, class E>
TAUTNN_INLINE constexpr Job<JobKind::column_sums, D, E> column_sums(D target, E formula) {
  return {target, formula};
}

template <class D, class E>
TAUTNN_INLINE constexpr Job<JobKind::total, D, E> total(D target, E formula) {
  return {target, formula};
}

}  // namespace job
}  // namespace tautnn::ops
