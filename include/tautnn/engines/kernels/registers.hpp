// Choosing a register for a row of a given width, and moving whole or partial registers.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/matrix.hpp"
#include "tautnn/math/lanes.hpp"
#include "tautnn/support/rounding.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

using detail::divide_up;
using detail::Index;
using detail::unroll;
using math::lane_count;
using ops::Fixed;

#if defined(__AVX512F__) || defined(__aarch64__) || defined(_M_ARM64)
inline constexpr std::size_t register_count = 32;
#else
inline constexpr std::size_t register_count = 16;
#endif

/// Whether a product needs a register of its own, before it is added to a sum.
#if TAUTNN_HAS_X86_SIMD && !defined(__FMA__) && !defined(__AVX512F__)
inline constexpr bool multiplies_apart = true;
#else
inline constexpr bool multiplies_apart = false;
#endif

/// The lanes of the processor's widest register.
#if TAUTNN_HAS_SIMD
template <class T>
inline constexpr std::size_t native_lanes = math::simd::batch<T>::size;
#else
template <class T>
inline constexpr std::size_t native_lanes = 1;
#endif

template <class T, bool Simd, std::size_t Width>
constexpr auto choose_vector() {
#if TAUTNN_HAS_SIMD
  constexpr std::size_t widest = native_lanes<T>, narrowest = 16 / sizeof(T);
  if constexpr (!Simd || Width == 1) {
    return std::type_identity<T>{};
  } else if constexpr (Width > widest / 2 || widest == narrowest) {
    return std::type_identity<math::simd::batch<T>>{};
  } else {
    return std::type_identity<
        math::simd::make_sized_batch_t<T, (Width > narrowest ? 2 : 1) * narrowest>>{};
  }
#else
  return std::type_identity<T>{};
#endif
}

/// A class, since nvcc may put off instantiating a variable that a type needs.
template <class Extent>
struct WidthOf : Index<~std::size_t{0}> {};

template <std::size_t N>
struct WidthOf<Index<N>> : Index<N> {};

template <class Extent>
inline constexpr std::size_t width_of = WidthOf<Extent>::value;

/// The narrowest register that holds `Width` elements, or else the widest. Without `Simd`, a `T`.
template <class T, bool Simd, class Width>
using VectorFor = typename decltype(choose_vector<T, Simd, WidthOf<Width>::value>())::type;

template <class T, bool Simd>
inline constexpr std::size_t widest_lanes = Simd ? native_lanes<T> : 1;

template <class V>
using Whole = Index<lane_count<V>>;

/// A count of lanes to move as plain pieces of 8, 4, 2 and 1 elements. A masked store does not
/// reach a later load until it has gone through the cache, which would stall a single sample's next
/// layer.
template <std::size_t N>
struct Pieces : Index<N> {};

#if TAUTNN_HAS_SIMD
TAUTNN_BEGIN_INTRINSICS

template <class V, std::size_t... Lane>
TAUTNN_INLINE V load_lanes(const math::Scalar<V>* from, std::size_t count,
                           std::index_sequence<Lane...>) {
  return V{(Lane < count ? from[Lane] : 0)...};
}

template <class V>
TAUTNN_INLINE void store_lanes(math::Scalar<V>* to, V v, std::size_t count) {
  alignas(V) math::Scalar<V> lanes[V::size];
  v.store_unaligned(&lanes[0]);
  unroll<V::size - 1>([&](auto lane) TAUTNN_LAMBDA {
    if (lane < count) to[lane] = lanes[lane];
  });
}

template <class V, std::size_t N>
TAUTNN_INLINE V load_part(const math::Scalar<V>* from, Pieces<N>) {
  [[maybe_unused]] constexpr std::size_t half = V::size / 2;
  if constexpr (N == V::size) {
    return V::load_unaligned(from);
#if TAUTNN_HAS_X86_SIMD
  } else if constexpr (sizeof(V) > 16) {
    using Half = math::Half<V>;
    if constexpr (N <= half) {
      return math::x86::widen(load_part<Half>(from, Pieces<N>{}).data);
    } else {
      return math::x86::join(Half::load_unaligned(from).data,
                             load_part<Half>(from + half, Pieces<N - half>{}).data);
    }
  } else if constexpr (N == 1 && sizeof(*from) == 4) {
    return _mm_load_ss(from);
  } else if constexpr (N == 2) {
    return _mm_castsi128_ps(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from)));
#endif
  } else {
    return load_lanes<V>(from, N, std::make_index_sequence<V::size>{});
  }
}

template <class V>
TAUTNN_INLINE V load_part(const math::Scalar<V>* from, std::size_t count) {
#if TAUTNN_HAS_X86_SIMD
  if constexpr (V v; requires { math::x86::load_first(v.data, from, count); }) {
    math::x86::load_first(v.data, from, count);
    return v;
  }
#endif
  return load_lanes<V>(from, count, std::make_index_sequence<V::size>{});
}

/// A narrower load crosses fewer cache lines.
template <class V, std::size_t N>
TAUTNN_INLINE V load_part(const math::Scalar<V>* from, Index<N>) {
#if TAUTNN_HAS_X86_SIMD
  if constexpr (sizeof(V) > 16 && 2 * N <= V::size) {
    return math::x86::widen(load_part<math::Half<V>>(from, Index<N>{}).data);
  }
#endif
  if constexpr (N == V::size || N <= 2) return load_part<V>(from, Pieces<N>{});
  return load_part<V>(from, N);
}

template <class V, std::size_t N>
TAUTNN_INLINE void store_part(math::Scalar<V>* to, V v, Pieces<N>) {
  [[maybe_unused]] constexpr std::size_t half = V::size / 2;
  if constexpr (N == V::size) {
    v.store_unaligned(to);
#if TAUTNN_HAS_X86_SIMD
  } else if constexpr (sizeof(V) > 16) {
    store_part(to, math::low_half(v), Pieces<(N < half ? N : half)>{});
    if constexpr (N > half) store_part(to + half, math::high_half(v), Pieces<N - half>{});
  } else if constexpr (N >= 2) {
    _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm_castps_si128(v.data));
    if constexpr (N == 3) to[2] = v.data[2];
#endif
  } else {
    store_lanes(to, v, N);
  }
}

template <class V, class Count>
TAUTNN_INLINE void store_part(math::Scalar<V>* to, V v, Count count) {
#if TAUTNN_HAS_X86_SIMD
  if constexpr (requires { math::x86::store_first(to, v.data, count); })
    return math::x86::store_first(to, v.data, count);
#endif
  if constexpr (Fixed<Count>) {
    store_part(to, v, Pieces<Count::value>{});
  } else {
    store_lanes(to, v, count);
  }
}

/// `N` elements, a power of two, over and over to fill a register.
template <class V, std::size_t N>
TAUTNN_INLINE V load_repeated(const math::Scalar<V>* from) {
  if constexpr (N == V::size) {
    return V::load_unaligned(from);
  } else {
    math::simd::batch<double, typename V::arch_type> wide;
    if constexpr (N * sizeof(*from) == sizeof(double)) {
      double pair = 0;
      std::memcpy(&pair, from, sizeof pair);
      wide = pair;
    } else {
#if TAUTNN_HAS_X86_SIMD
      math::x86::load_repeated(wide.data, from, N * sizeof(*from));
#endif
    }
    return TAUTNN_BIT_CAST(typename V::register_type, wide.data);
  }
}

TAUTNN_END_INTRINSICS
#endif

/// Reads `count` elements and nothing past them. The other lanes are zero.
template <class V, class Count = Whole<V>>
TAUTNN_INLINE constexpr V load(const math::Scalar<V>* from, [[maybe_unused]] Count count = {}) {
  if constexpr (lane_count<V> == 1) {
    return *from;
  } else if constexpr (std::is_same_v<Count, Whole<V>>) {
    return V::load_unaligned(from);
  } else {
    return load_part<V>(from, count);
  }
}

/// Not named `store`: argument-dependent lookup would prefer xsimd's, which needs alignment.
template <class V, class Count = Whole<V>>
TAUTNN_INLINE constexpr void store_to(math::Scalar<V>* to, const V& v,
                                      [[maybe_unused]] Count count = {}) {
  if constexpr (lane_count<V> == 1) {
    *to = v;
  } else if constexpr (std::is_same_v<Count, Whole<V>>) {
    v.store_unaligned(to);
  } else {
    store_part(to, v, count);
  }
}

/// Keeps `v` in a register, as it is. The compiler can then neither load it again for each use, nor
/// merge or reorder what made it.
template <class V>
TAUTNN_INLINE constexpr V pinned(V v) {
  return v;
}

template <class V>
  requires(lane_count<V> > 1)
TAUTNN_INLINE V pinned(V v) {
  TAUTNN_HIDE_ORIGIN(v.data);
  return v;
}

/// How to move `count` elements of a matrix: a single row in pieces, and a batch under a mask.
template <class Rows, class Count>
TAUTNN_INLINE constexpr auto moved_as(Count count) {
  if constexpr (ops::is_one<Rows> && Fixed<Count>) {
    return Pieces<Count::value>{};
  } else {
    return count;
  }
}

/// `v` in the first `count` lanes, and `rest` in the others.
template <class V, class Count>
TAUTNN_INLINE constexpr V keep_first(V v, [[maybe_unused]] Count count,
                                     [[maybe_unused]] math::Scalar<V> rest) {
  if constexpr (std::is_same_v<Count, Whole<V>>) {
    return v;
  } else {
    alignas(64) constexpr math::Scalar<V> lanes[16] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                       8, 9, 10, 11, 12, 13, 14, 15};
    return math::select(load<V>(lanes) < math::constant<V>(std::size_t{count}), v, V(rest));
  }
}

/// Calls `body(first, count)` for each register's worth of `size` elements.
template <class V, class Size, class Body>
TAUTNN_INLINE constexpr void for_each_vector(Size size, const Body& body) {
  constexpr std::size_t lanes = lane_count<V>;
  const std::size_t whole = size - size % lanes;
  if constexpr (width_of<Size> >= lanes) {
    for (std::size_t first = 0; first < whole; first += lanes) body(first, Whole<V>{});
  }
  if constexpr (Fixed<Size>) {
    if constexpr (Size::value % lanes != 0) body(whole, Index<Size::value % lanes>{});
  } else if constexpr (lanes > 1) {
    if (whole < size) body(whole, size - whole);
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
