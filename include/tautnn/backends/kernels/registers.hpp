// Choosing a register for a row of a given width, and moving whole or partial registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tautnn/backends/matrix.hpp"
#include "tautnn/math/lanes.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

using detail::Index;
using detail::unroll;
using math::lane_count;
using ops::Fixed;

#if defined(__AVX512F__) || defined(__aarch64__) || defined(_M_ARM64)
inline constexpr std::size_t register_count = 32;
#else
inline constexpr std::size_t register_count = 16;
#endif

template <class T, bool Simd, std::size_t Width>
constexpr auto choose_vector() {
#if TAUTNN_HAS_SIMD
  constexpr std::size_t widest = xsimd::batch<T>::size, narrowest = 16 / sizeof(T);
  if constexpr (!Simd || Width == 1) {
    return std::type_identity<T>{};
  } else if constexpr (Width > widest / 2 || widest == narrowest) {
    return std::type_identity<xsimd::batch<T>>{};
  } else {
    return std::type_identity<
        xsimd::make_sized_batch_t<T, (Width > narrowest ? 2 : 1) * narrowest>>{};
  }
#else
  return std::type_identity<T>{};
#endif
}

template <class Extent>
inline constexpr std::size_t width_of = ~std::size_t{0};

template <std::size_t N>
inline constexpr std::size_t width_of<Index<N>> = N;

/// The narrowest register that holds `Width` elements, or else the widest. Without `Simd`, a `T`.
template <class T, bool Simd, class Width>
using VectorFor = typename decltype(choose_vector<T, Simd, width_of<Width>>())::type;

template <class V>
using Whole = Index<lane_count<V>>;

#if TAUTNN_HAS_SIMD
TAUTNN_BEGIN_INTRINSICS

// xsimd has no masked moves in the versions that we support.
#if defined(__AVX512VL__)

template <class V>
TAUTNN_INLINE V load_part(const math::Scalar<V>* from, std::size_t count) {
  const unsigned mask = (1U << count) - 1;
  const auto byte = static_cast<__mmask8>(mask);
  if constexpr (sizeof(*from) == 8) {
    if constexpr (sizeof(V) == 64) return _mm512_maskz_loadu_pd(byte, from);
    if constexpr (sizeof(V) == 32) return _mm256_maskz_loadu_pd(byte, from);
    if constexpr (sizeof(V) == 16) return _mm_maskz_loadu_pd(byte, from);
  } else {
    if constexpr (sizeof(V) == 64) return _mm512_maskz_loadu_ps(static_cast<__mmask16>(mask), from);
    if constexpr (sizeof(V) == 32) return _mm256_maskz_loadu_ps(byte, from);
    if constexpr (sizeof(V) == 16) return _mm_maskz_loadu_ps(byte, from);
  }
}

template <class V>
TAUTNN_INLINE void store_part(math::Scalar<V>* to, V v, std::size_t count) {
  const unsigned mask = (1U << count) - 1;
  const auto byte = static_cast<__mmask8>(mask);
  if constexpr (sizeof(*to) == 8) {
    if constexpr (sizeof(V) == 64) _mm512_mask_storeu_pd(to, byte, v);
    if constexpr (sizeof(V) == 32) _mm256_mask_storeu_pd(to, byte, v);
    if constexpr (sizeof(V) == 16) _mm_mask_storeu_pd(to, byte, v);
  } else {
    if constexpr (sizeof(V) == 64) _mm512_mask_storeu_ps(to, static_cast<__mmask16>(mask), v);
    if constexpr (sizeof(V) == 32) _mm256_mask_storeu_ps(to, byte, v);
    if constexpr (sizeof(V) == 16) _mm_mask_storeu_ps(to, byte, v);
  }
}

#else

template <class V, std::size_t... Lane>
TAUTNN_INLINE V load_lanes(const math::Scalar<V>* from, std::size_t count,
                           std::index_sequence<Lane...>) {
  return V{(Lane < count ? from[Lane] : 0)...};
}

template <class V>
TAUTNN_INLINE V load_part(const math::Scalar<V>* from, std::size_t count) {
#if defined(__AVX__)
  if constexpr (sizeof(V) == 32) {
    // A window that slides over these words starts with the right number of set ones.
    static constexpr std::int32_t words[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    const auto mask =
        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(words + 8 - count * sizeof(*from) / 4));
    if constexpr (sizeof(*from) == 8) return _mm256_maskload_pd(from, mask);
    if constexpr (sizeof(*from) == 4) return _mm256_maskload_ps(from, mask);
  }
#endif
  return load_lanes<V>(from, count, std::make_index_sequence<V::size>{});
}

template <class V>
TAUTNN_INLINE void store_part(math::Scalar<V>* to, V v, std::size_t count) {
  alignas(V) math::Scalar<V> lanes[V::size];
  v.store_aligned(lanes);
  unroll<V::size - 1>([&](auto lane) TAUTNN_LAMBDA {
    if (lane < count) to[lane] = lanes[lane];
  });
}

#endif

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
#if TAUTNN_HAS_SIMD
    return load_part<V>(from, count);
#endif
  }
}

template <class V, class Count = Whole<V>>
TAUTNN_INLINE constexpr void store(math::Scalar<V>* to, V v, [[maybe_unused]] Count count = {}) {
  if constexpr (lane_count<V> == 1) {
    *to = v;
  } else if constexpr (std::is_same_v<Count, Whole<V>>) {
    v.store_unaligned(to);
  } else {
    store_part(to, v, count);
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
