// The operations that formulas are made of, each for a scalar and for a SIMD register.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tautnn/math/vectors.hpp"
#include "tautnn/math/x86.hpp"
#include "tautnn/support/portability.hpp"

namespace tautnn::math {

template <class T>
concept Real = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class V>
struct LaneTraits {
  using Scalar = V;
  static constexpr std::size_t count = 1;
};

/// `float` or `double`: what one lane of `V` holds.
template <class V>
using Scalar = typename LaneTraits<V>::Scalar;

template <class V>
inline constexpr std::size_t lane_count = LaneTraits<V>::count;

/// The signed integer as wide as `T`.
template <Real T>
using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <class T>
inline constexpr T largest = std::numeric_limits<T>::max();

// Made from bits, since clang warns of std::numeric_limits' own under -ffast-math.
template <Real T>
inline constexpr Bits<T> exponent_bits =
    static_cast<Bits<T>>(sizeof(T) == 4 ? 0x7F800000 : 0x7FF0000000000000);

template <Real T>
inline constexpr T infinity = TAUTNN_BIT_CAST(T, Bits<T>{exponent_bits<T>});

template <Real T>
inline constexpr T not_a_number =
    TAUTNN_BIT_CAST(T, Bits<T>{exponent_bits<T> | exponent_bits<T> / 2});

template <Real T>
TAUTNN_FN T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

/// a * b + c, in one instruction where the processor has one.
template <Real T>
TAUTNN_FN T multiply_add(T a, T b, T c) {
  return a * b + c;
}

template <Real T>
TAUTNN_FN Bits<T> to_bits(T x) {
  return TAUTNN_BIT_CAST(Bits<T>, x);
}

template <Real T>
TAUTNN_FN T from_bits(Bits<T> bits) {
  return TAUTNN_BIT_CAST(T, bits);
}

/// Rounds towards zero. `x` must be a number of magnitude below 2^31.
template <Real T>
TAUTNN_FN Bits<T> to_integer(T x) {
  return static_cast<std::int32_t>(x);
}

template <Real T>
TAUTNN_FN T from_integer(Bits<T> n) {
  return static_cast<T>(static_cast<std::int32_t>(n));
}

template <int Count, std::signed_integral Integer>
TAUTNN_FN Integer shift(Integer n) {
  if constexpr (Count < 0) {
    return n >> -Count;
  } else {
    return n << Count;
  }
}

template <Real T>
TAUTNN_FN T abs(T x) {
  return from_bits<T>(to_bits(x) & largest<Bits<T>>);
}

template <Real T>
TAUTNN_FN T sqrt(T x) {
  if (!TAUTNN_IS_CONSTANT_EVALUATED()) {
    if constexpr (std::is_same_v<T, float>) return ::sqrtf(x);
    return static_cast<T>(::sqrt(static_cast<double>(x)));
  }
  if (x < 0) return not_a_number<T>;
  if (!(x > 0 && x <= largest<T>)) return x;
  // Newton's steps fall towards the root from above, until rounding stops them.
  const auto square = static_cast<double>(x);
  double root = square > 1 ? square : 1;
  while ((root + square / root) / 2 < root) root = (root + square / root) / 2;
  return static_cast<T>(root);
}

template <Real T>
TAUTNN_FN T sum_of_lanes(T x) {
  return x;
}

/// The bits of `x` without its sign. clang recognises tests on them and, told that all numbers are
/// finite, would drop those. So it is not told whose they are.
template <Real T>
TAUTNN_FN Bits<T> magnitude_bits(T x) {
  Bits<T> bits = to_bits(x);
#if TAUTNN_ASSUMES_FINITE
  if (!TAUTNN_IS_CONSTANT_EVALUATED()) TAUTNN_HIDE_INTEGER(bits);
#endif
  return bits & largest<Bits<T>>;
}

/// Reads the bits, so that it stays right under -ffast-math.
template <Real T>
TAUTNN_FN bool is_finite(T x) {
  return magnitude_bits(x) < exponent_bits<T>;
}

template <Real T>
TAUTNN_INLINE bool all_finite(const T* values, std::size_t size) {
  // Blocks of a fixed length without an exit, which compilers vectorize.
  constexpr std::size_t block = TAUTNN_HAS_SIMD ? 256 : 1;
  // One more than the largest exponent carries into the sign bit.
  using Unsigned = std::make_unsigned_t<Bits<T>>;
  constexpr Unsigned unit = Unsigned{1} << (std::numeric_limits<T>::digits - 1);
  Unsigned signs = 0;
  const auto add = [&](std::size_t i) TAUTNN_LAMBDA {
    signs |= static_cast<Unsigned>(magnitude_bits(values[i])) + unit;
  };
  const std::size_t whole = size - size % block;
  for (std::size_t i = 0; i < whole; i += block) {
    for (std::size_t k = 0; k < block; ++k) add(i + k);
  }
  for (std::size_t i = whole; i < size; ++i) add(i);
  return static_cast<Bits<T>>(signs) >= 0;
}

template <Real T>
TAUTNN_FN bool is_nan(T x) {
  return magnitude_bits(x) > exponent_bits<T>;
}

/// Whether `x` is a whole number from 0 to below `limit`, which is at most 2^31.
template <Real T>
TAUTNN_FN bool is_index(T x, std::size_t limit) {
  return is_finite(x) && x >= 0 && x < static_cast<T>(limit) && from_integer<T>(to_integer(x)) == x;
}

/// `then` where `x` is NaN, and `otherwise` elsewhere. It too holds under -ffast-math.
template <Real T>
TAUTNN_FN T if_nan(T x, T then, T otherwise) {
  return from_bits<T>(is_nan(x) ? to_bits(then) : to_bits(otherwise));
}

#if TAUTNN_HAS_SIMD
TAUTNN_BEGIN_INTRINSICS

template <class T, class A>
struct LaneTraits<simd::batch<T, A>> {
  using Scalar = T;
  static constexpr std::size_t count = simd::batch<T, A>::size;
};

template <class V>
concept Register = std::is_class_v<V> && lane_count<V> > 1;

template <Register V>
using RegisterBits = simd::batch<Bits<Scalar<V>>, typename V::arch_type>;

template <Register V>
TAUTNN_INLINE V select(typename V::batch_bool_type condition, V if_true, V if_false) {
  return simd::select(condition, if_true, if_false);
}

template <Register V>
TAUTNN_INLINE V multiply_add(V a, V b, V c) {
#if TAUTNN_HAS_X86_SIMD
  // At some widths xsimd 8 leaves it to the compiler, which fuses only where it sees fit.
  if constexpr (requires { x86::fused(a.data, b.data, c.data); })
    return x86::fused(a.data, b.data, c.data);
#endif
  return simd::fma(a, b, c);
}

template <Register V>
TAUTNN_INLINE RegisterBits<V> to_bits(V x) {
  return TAUTNN_BIT_CAST(typename RegisterBits<V>::register_type, x.data);
}

template <Register V>
TAUTNN_INLINE V from_bits(RegisterBits<V> bits) {
  return TAUTNN_BIT_CAST(typename V::register_type, bits.data);
}

template <Register V>
TAUTNN_INLINE RegisterBits<V> to_integer(V x) {
  return simd::to_int(x);
}

template <Register V>
TAUTNN_INLINE V from_integer(RegisterBits<V> n) {
#if TAUTNN_HAS_X86_SIMD
  // xsimd converts 64-bit integers by adding huge constants, which -ffast-math may reorder.
  if constexpr (sizeof(Scalar<V>) == 8) {
    std::int64_t integers[V::size];
    double numbers[V::size];
    n.store_unaligned(integers);
    for (std::size_t i = 0; i < V::size; ++i) numbers[i] = from_integer<double>(integers[i]);
    return V::load_unaligned(numbers);
  }
#endif
  return simd::to_float(n);
}

template <Register V>
TAUTNN_INLINE V abs(V x) {
  return from_bits<V>(to_bits(x) & RegisterBits<V>(largest<Bits<Scalar<V>>>));
}

template <Register V>
TAUTNN_INLINE V if_nan(V x, V then, V otherwise) {
  if constexpr (TAUTNN_ASSUMES_FINITE) {
    using Integers = RegisterBits<V>;
    Integers bits = to_bits(x);
    TAUTNN_HIDE_ORIGIN(bits.data);
    const auto not_numbers =
        (bits & Integers(largest<Bits<Scalar<V>>>)) > Integers(exponent_bits<Scalar<V>>);
    return from_bits<V>(simd::select(not_numbers, to_bits(then), to_bits(otherwise)));
  } else {
    return math::select(x == x, otherwise,
                        then);  // NOLINT(misc-redundant-expression): not for NaN.
  }
}

template <Register V>
TAUTNN_INLINE V sqrt(V x) {
  return simd::sqrt(x);
}

#if TAUTNN_HAS_X86_SIMD
/// The register with half the lanes of `V`.
template <Register V>
using Half = simd::make_sized_batch_t<Scalar<V>, V::size / 2>;

/// The register with twice the lanes of `V`.
template <Register V>
using Twice = simd::make_sized_batch_t<Scalar<V>, V::size * 2>;

template <Register V>
TAUTNN_INLINE Half<V> low_half(V x) {
  return x86::low(x.data);
}

template <Register V>
TAUTNN_INLINE Half<V> high_half(V x) {
  return x86::high(x.data);
}
#endif

template <Register V>
TAUTNN_INLINE Scalar<V> sum_of_lanes(V x) {
#if TAUTNN_HAS_X86_SIMD
  if constexpr (sizeof(V) == 16) {
    return x86::sum(x.data);
  } else {
    return sum_of_lanes(low_half(x) + high_half(x));
  }
#elif TAUTNN_USES_XSIMD && XSIMD_VERSION_MAJOR < 9
  return simd::hadd(x);
#else
  return simd::reduce_add(x);
#endif
}

/// The integers' bits moved `Count` places up, or down for a negative count.
template <int Count, Register V>
TAUTNN_INLINE V shift(V n) {
  if constexpr (Count < 0) return n >> -Count;
  return n << Count;
}

#if TAUTNN_HAS_X86_SIMD
template <Register V>
TAUTNN_INLINE V at_least(V x, V bound) {
#if TAUTNN_ASSUMES_FINITE
  return x86::in_order<true, Scalar<V>>(bound.data, x.data);
#else
  return x86::larger(bound.data, x.data);
#endif
}

template <Register V>
TAUTNN_INLINE V at_most(V x, V bound) {
#if TAUTNN_ASSUMES_FINITE
  return x86::in_order<false, Scalar<V>>(bound.data, x.data);
#else
  return x86::smaller(bound.data, x.data);
#endif
}
#endif

TAUTNN_END_INTRINSICS
#endif

// A debug build copies a register's class through the stack several times for each operation. So
// there a long formula may work on the compiler's vector inside, which has only these functions.
#if TAUTNN_HAS_SIMD && !TAUTNN_USES_XSIMD && !TAUTNN_INLINES && !TAUTNN_ASSUMES_FINITE
template <Register V>
TAUTNN_INLINE auto unwrapped(const V& x) {
  return x.data;
}

template <class V>
concept Unwrapped = !std::is_class_v<V> && requires(V x) { x[0] * x; };

template <Unwrapped V>
struct LaneTraits<V> {
  using Scalar = std::remove_reference_t<decltype(V{}[0])>;
  static constexpr std::size_t count = sizeof(V) / sizeof(Scalar);
};

template <Unwrapped V, class Number>
TAUTNN_INLINE V constant(Number number) {
  return static_cast<Scalar<V>>(number) - V{};
}

template <Unwrapped V>
TAUTNN_INLINE V select(decltype(V{} < V{}) condition, V if_true, V if_false) {
  return condition ? if_true : if_false;
}

template <Unwrapped V>
TAUTNN_INLINE V multiply_add(V a, V b, V c) {
  return a * b + c;
}
#endif

template <class V>
TAUTNN_FN V unwrapped(const V& x) {
  return x;
}

// Only x86 has registers of several sizes, but templates must find the names everywhere.
template <Real T>
T low_half(T);
template <Real T>
T high_half(T);

/// `number` in every lane of a `V`, without a conversion warning.
template <class V, class Number>
TAUTNN_FN V constant(Number number) {
  return V(static_cast<Scalar<V>>(number));
}

template <class V>
TAUTNN_FN V square(V x) {
  return x * x;
}

/// `x` where it is NaN, and `otherwise` elsewhere.
template <class V>
TAUTNN_FN V nan_or(V x, V otherwise) {
  return math::if_nan(x, x, otherwise);
}

/// `result`, of a function that gives NaN for a NaN `x` by the way it compares. -ffast-math may
/// turn the comparisons around, so there it makes sure.
template <class V>
TAUTNN_FN V passing_nan([[maybe_unused]] V x, V result) {
  if constexpr (TAUTNN_ASSUMES_FINITE) return math::nan_or(x, result);
  return result;
}

/// The larger of the two. A NaN in `x` comes through, on every processor.
template <class V>
TAUTNN_FN V at_least(V x, V bound) {
  return passing_nan(x, math::select(x < bound, bound, x));
}

/// The smaller of the two. A NaN in `x` comes through, on every processor.
template <class V>
TAUTNN_FN V at_most(V x, V bound) {
  return passing_nan(x, math::select(x > bound, bound, x));
}

template <class V>
TAUTNN_FN V clamp(V x, V low, V high) {
  return at_most(at_least(x, low), high);
}

/// -1, 0 or 1.
template <class V>
TAUTNN_FN V sign(V x) {
  const V zero = constant<V>(0);
  return math::select(x > zero, constant<V>(1), math::select(x < zero, constant<V>(-1), zero));
}

}  // namespace tautnn::math
