// The few x86 instructions that xsimd lacks, or spells slowly, in the versions that we support.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/math/vectors.hpp"

#if TAUTNN_HAS_SIMD && (defined(__SSE2__) || defined(_M_X64))
#define TAUTNN_HAS_X86_SIMD 1
TAUTNN_BEGIN_INTRINSICS

namespace tautnn::math::x86 {

// `larger` and `smaller` give their second argument if either is NaN. `load_first` and
// `store_first` touch `count` elements only. `load_repeated` fills a register with copies of 16 or
// 32 bytes.

// These names exist under every flag, for templates to find.
void fused(), low(), high(), join(), widen(), load_first(), store_first(), load_repeated();

#if TAUTNN_ASSUMES_FINITE
/// `larger` or `smaller`. Under -ffast-math, compilers swap the operands of the intrinsics.
template <bool Larger, class T, class Register>
TAUTNN_INLINE Register in_order(Register a, Register b) {
  if constexpr (Larger && sizeof(T) == 4) TAUTNN_IN_THIS_ORDER("maxps", a, b);
  if constexpr (Larger && sizeof(T) == 8) TAUTNN_IN_THIS_ORDER("maxpd", a, b);
  if constexpr (!Larger && sizeof(T) == 4) TAUTNN_IN_THIS_ORDER("minps", a, b);
  if constexpr (!Larger && sizeof(T) == 8) TAUTNN_IN_THIS_ORDER("minpd", a, b);
  return a;
}
#endif

// clang-format off
TAUTNN_INLINE __m128 larger(__m128 a, __m128 b) { return _mm_max_ps(a, b); }
TAUTNN_INLINE __m128d larger(__m128d a, __m128d b) { return _mm_max_pd(a, b); }
TAUTNN_INLINE __m128 smaller(__m128 a, __m128 b) { return _mm_min_ps(a, b); }
TAUTNN_INLINE __m128d smaller(__m128d a, __m128d b) { return _mm_min_pd(a, b); }
TAUTNN_INLINE double sum(__m128d v) { return _mm_cvtsd_f64(_mm_add_sd(v, _mm_unpackhi_pd(v, v))); }
TAUTNN_INLINE float sum(__m128 v) {
  const __m128 pairs = _mm_add_ps(v, _mm_movehl_ps(v, v));
  return _mm_cvtss_f32(_mm_add_ss(pairs, _mm_shuffle_ps(pairs, pairs, 1)));
}

#if defined(__FMA__)
TAUTNN_INLINE __m128 fused(__m128 a, __m128 b, __m128 c) { return _mm_fmadd_ps(a, b, c); }
TAUTNN_INLINE __m128d fused(__m128d a, __m128d b, __m128d c) { return _mm_fmadd_pd(a, b, c); }
TAUTNN_INLINE __m256 fused(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
TAUTNN_INLINE __m256d fused(__m256d a, __m256d b, __m256d c) { return _mm256_fmadd_pd(a, b, c); }
#endif

#if defined(__AVX__)
TAUTNN_INLINE __m256 larger(__m256 a, __m256 b) { return _mm256_max_ps(a, b); }
TAUTNN_INLINE __m256d larger(__m256d a, __m256d b) { return _mm256_max_pd(a, b); }
TAUTNN_INLINE __m256 smaller(__m256 a, __m256 b) { return _mm256_min_ps(a, b); }
TAUTNN_INLINE __m256d smaller(__m256d a, __m256d b) { return _mm256_min_pd(a, b); }
TAUTNN_INLINE __m128 low(__m256 v) { return _mm256_castps256_ps128(v); }
TAUTNN_INLINE __m128d low(__m256d v) { return _mm256_castpd256_pd128(v); }
TAUTNN_INLINE __m128 high(__m256 v) { return _mm256_extractf128_ps(v, 1); }
TAUTNN_INLINE __m128d high(__m256d v) { return _mm256_extractf128_pd(v, 1); }
TAUTNN_INLINE __m256 join(__m128 a, __m128 b) { return _mm256_set_m128(b, a); }
TAUTNN_INLINE __m256d join(__m128d a, __m128d b) { return _mm256_set_m128d(b, a); }
TAUTNN_INLINE __m256 widen(__m128 v) { return _mm256_zextps128_ps256(v); }
TAUTNN_INLINE __m256d widen(__m128d v) { return _mm256_zextpd128_pd256(v); }
TAUTNN_INLINE void load_repeated(__m256d& v, const void* from, std::size_t) {
  const __m128d half = _mm_loadu_pd(static_cast<const double*>(from));
  v = join(half, half);
}
#endif

#if defined(__AVX512F__)
TAUTNN_INLINE __m512 fused(__m512 a, __m512 b, __m512 c) { return _mm512_fmadd_ps(a, b, c); }
TAUTNN_INLINE __m512d fused(__m512d a, __m512d b, __m512d c) { return _mm512_fmadd_pd(a, b, c); }
TAUTNN_INLINE __m512 larger(__m512 a, __m512 b) { return _mm512_max_ps(a, b); }
TAUTNN_INLINE __m512d larger(__m512d a, __m512d b) { return _mm512_max_pd(a, b); }
TAUTNN_INLINE __m512 smaller(__m512 a, __m512 b) { return _mm512_min_ps(a, b); }
TAUTNN_INLINE __m512d smaller(__m512d a, __m512d b) { return _mm512_min_pd(a, b); }
TAUTNN_INLINE __m256 low(__m512 v) { return _mm512_castps512_ps256(v); }
TAUTNN_INLINE __m256d low(__m512d v) { return _mm512_castpd512_pd256(v); }
TAUTNN_INLINE __m256d high(__m512d v) { return _mm512_extractf64x4_pd(v, 1); }
TAUTNN_INLINE __m256 high(__m512 v) { return _mm256_castpd_ps(high(_mm512_castps_pd(v))); }
TAUTNN_INLINE __m512d join(__m256d a, __m256d b) {
  return _mm512_insertf64x4(_mm512_castpd256_pd512(a), b, 1);
}
TAUTNN_INLINE __m512 join(__m256 a, __m256 b) {
  return _mm512_castpd_ps(join(_mm256_castps_pd(a), _mm256_castps_pd(b)));
}
TAUTNN_INLINE __m512 widen(__m256 v) { return _mm512_zextps256_ps512(v); }
TAUTNN_INLINE __m512d widen(__m256d v) { return _mm512_zextpd256_pd512(v); }
TAUTNN_INLINE void load_repeated(__m512d& v, const void* from, std::size_t bytes) {
  v = bytes == 32
          ? _mm512_broadcast_f64x4(_mm256_loadu_pd(static_cast<const double*>(from)))
          : _mm512_castps_pd(_mm512_broadcast_f32x4(_mm_loadu_ps(static_cast<const float*>(from))));
}
#endif

#if defined(__AVX512VL__)
template <class Mask = __mmask8>
TAUTNN_INLINE Mask first(std::size_t count) { return static_cast<Mask>((1U << count) - 1); }
TAUTNN_INLINE void load_first(__m128& v, const float* from, std::size_t count) {
  v = _mm_maskz_loadu_ps(first(count), from);
}
TAUTNN_INLINE void load_first(__m128d& v, const double* from, std::size_t count) {
  v = _mm_maskz_loadu_pd(first(count), from);
}
TAUTNN_INLINE void load_first(__m256& v, const float* from, std::size_t count) {
  v = _mm256_maskz_loadu_ps(first(count), from);
}
TAUTNN_INLINE void load_first(__m256d& v, const double* from, std::size_t count) {
  v = _mm256_maskz_loadu_pd(first(count), from);
}
TAUTNN_INLINE void load_first(__m512& v, const float* from, std::size_t count) {
  v = _mm512_maskz_loadu_ps(first<__mmask16>(count), from);
}
TAUTNN_INLINE void load_first(__m512d& v, const double* from, std::size_t count) {
  v = _mm512_maskz_loadu_pd(first(count), from);
}
TAUTNN_INLINE void store_first(float* to, __m128 v, std::size_t count) {
  _mm_mask_storeu_ps(to, first(count), v);
}
TAUTNN_INLINE void store_first(double* to, __m128d v, std::size_t count) {
  _mm_mask_storeu_pd(to, first(count), v);
}
TAUTNN_INLINE void store_first(float* to, __m256 v, std::size_t count) {
  _mm256_mask_storeu_ps(to, first(count), v);
}
TAUTNN_INLINE void store_first(double* to, __m256d v, std::size_t count) {
  _mm256_mask_storeu_pd(to, first(count), v);
}
TAUTNN_INLINE void store_first(float* to, __m512 v, std::size_t count) {
  _mm512_mask_storeu_ps(to, first<__mmask16>(count), v);
}
TAUTNN_INLINE void store_first(double* to, __m512d v, std::size_t count) {
  _mm512_mask_storeu_pd(to, first(count), v);
}
#elif defined(__AVX__)
// AVX's masked stores are slow on many processors, so only its loads are used. A window that slides
// over these words starts with the right number of set ones.
inline constexpr std::int32_t mask_words[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
TAUTNN_INLINE __m256i first(std::size_t words) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(mask_words + 8 - words));
}
TAUTNN_INLINE void load_first(__m256& v, const float* from, std::size_t count) {
  v = _mm256_maskload_ps(from, first(count));
}
TAUTNN_INLINE void load_first(__m256d& v, const double* from, std::size_t count) {
  v = _mm256_maskload_pd(from, first(2 * count));
}
#endif
// clang-format on

}  // namespace tautnn::math::x86

TAUTNN_END_INTRINSICS
#else
#define TAUTNN_HAS_X86_SIMD 0
#endif
