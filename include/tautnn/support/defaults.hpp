// A guard against a fault in g++ 12's constant evaluation.
#pragma once

#include <cstddef>

namespace tautnn::detail {

/// Call this on a new array whose elements' defaults are not all zeros, unless it is then filled in
/// order. g++ 12 keeps such elements as one range, and a write into its middle cuts that range
/// short in the initialiser itself. The next array from that initialiser would end in zeros.
template <class T>
constexpr void write_defaults(T* elements, std::size_t count) {
  for (std::size_t i = 0; i != count; ++i) elements[i] = T{};
}

}  // namespace tautnn::detail
