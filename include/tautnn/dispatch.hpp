// One program for every x86-64 processor: CMake's tautnn_add_variants compiles a file once for each
// Variant, and dispatch() picks one at run time. It needs nothing else of the library.
#pragma once

#include "tautnn/support/standard.hpp"

#include <cstdint>
#include <type_traits>

namespace tautnn {

/// Each needs all that those before it need. cmake/tautnn-variants.cmake has their flags.
enum class Variant : std::uint8_t { base, avx2, avx512, avx512_vnni };

#ifdef TAUTNN_VARIANT
/// The one that this file is being compiled for.
constexpr Variant this_variant = Variant::TAUTNN_VARIANT;
#endif

#if defined(__x86_64__) && defined(__GNUC__)

/// The last that this processor and its operating system can run.
inline Variant best_variant() noexcept {
  __builtin_cpu_init();  // A static constructor may ask before the run-time library's has run.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Variant::base;
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512cd") ||
      !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq")) {
    return Variant::avx2;
  }
  return __builtin_cpu_supports("avx512vnni") ? Variant::avx512_vnni : Variant::avx512;
}

#else

inline Variant best_variant() noexcept { return Variant::base; }

#endif

/// Returns `call(variant)`, whose argument is `best_variant()` as a constant:
/// `dispatch([&](auto variant) { return predict<variant>(x); })`.
template <class Call>
decltype(auto) dispatch(const Call& call) {
#if defined(__x86_64__) && defined(__GNUC__)
  switch (best_variant()) {
    case Variant::avx512_vnni:
      return call(std::integral_constant<Variant, Variant::avx512_vnni>{});
    case Variant::avx512:
      return call(std::integral_constant<Variant, Variant::avx512>{});
    case Variant::avx2:
      return call(std::integral_constant<Variant, Variant::avx2>{});
    case Variant::base:
      break;
  }
#endif
  return call(std::integral_constant<Variant, Variant::base>{});
}

}  // namespace tautnn
