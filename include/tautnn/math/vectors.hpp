// SIMD registers. They are xsimd's or, with g++ and clang, these few operations on the compiler's
// own vectors: where xsimd is not installed, and where nothing is inlined, so that each of its
// operations would be several calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tautnn/support/portability.hpp"

#if TAUTNN_USES_XSIMD

TAUTNN_BEGIN_INTRINSICS
#include <xsimd/xsimd.hpp>
TAUTNN_END_INTRINSICS

namespace tautnn::math {
namespace simd = xsimd;
}

#elif TAUTNN_HAS_SIMD

#if defined(__aarch64__)
#include <arm_neon.h>
#else
TAUTNN_BEGIN_INTRINSICS
#include <immintrin.h>
TAUTNN_END_INTRINSICS
#endif

// NOLINTBEGIN(readability-identifier-naming): xsimd's names.
namespace tautnn::math::simd {

template <std::size_t Bytes>
struct Width {};

#if defined(__AVX512F__)
using Widest = Width<64>;
#elif defined(__AVX__)
using Widest = Width<32>;
#else
using Widest = Width<16>;
#endif

template <class T, std::size_t Bytes>
struct Native {
  using type TAUTNN_VECTOR_OF(Bytes) = T;
  /// The same at any element's address.
  using in_memory TAUTNN_VECTOR_IN_MEMORY(Bytes, sizeof(T)) = T;
};

template <class T, class Arch = Widest>
struct batch;

// clang-format off
template <class T, std::size_t Bytes>
struct batch<T, Width<Bytes>> {
  using value_type = T;
  using arch_type = Width<Bytes>;
  using register_type = typename Native<T, Bytes>::type;
  using Loose = typename Native<T, Bytes>::in_memory;
  static constexpr std::size_t size = Bytes / sizeof(T);

  struct batch_bool_type {
    decltype(register_type{} < register_type{}) data;

    friend TAUTNN_INLINE batch_bool_type operator&(batch_bool_type a, batch_bool_type b) { return {a.data & b.data}; }
    friend TAUTNN_INLINE batch_bool_type operator|(batch_bool_type a, batch_bool_type b) { return {a.data | b.data}; }
    friend TAUTNN_INLINE batch_bool_type operator&&(batch_bool_type a, batch_bool_type b) { return {a.data & b.data}; }
    friend TAUTNN_INLINE batch_bool_type operator||(batch_bool_type a, batch_bool_type b) { return {a.data | b.data}; }
    friend TAUTNN_INLINE batch_bool_type operator!(batch_bool_type a) { return {~a.data}; }
  };

  register_type data;

  batch() = default;
  TAUTNN_INLINE batch(register_type lanes) : data(lanes) {}
  // Unlike a sum with zeros, this keeps the sign of a zero.
  TAUTNN_INLINE batch(T each) : data(each - register_type{}) {}
  template <class... Rest>
  TAUTNN_INLINE batch(T first, T second, Rest... rest) : data{first, second, rest...} {}

  static TAUTNN_INLINE batch load_unaligned(const T* from) { return register_type{*reinterpret_cast<const Loose*>(from)}; }
  TAUTNN_INLINE void store_unaligned(T* to) const { *reinterpret_cast<Loose*>(to) = data; }
  TAUTNN_INLINE T get(std::size_t lane) const { return data[lane]; }

  friend TAUTNN_INLINE batch operator-(batch a) { return -a.data; }
  friend TAUTNN_INLINE batch operator+(batch a, batch b) { return a.data + b.data; }
  friend TAUTNN_INLINE batch operator-(batch a, batch b) { return a.data - b.data; }
  friend TAUTNN_INLINE batch operator*(batch a, batch b) { return a.data * b.data; }
  friend TAUTNN_INLINE batch operator/(batch a, batch b) { return a.data / b.data; }
  TAUTNN_INLINE batch& operator+=(batch b) { return *this = data + b.data; }
  TAUTNN_INLINE batch& operator-=(batch b) { return *this = data - b.data; }
  TAUTNN_INLINE batch& operator*=(batch b) { return *this = data * b.data; }
  TAUTNN_INLINE batch& operator/=(batch b) { return *this = data / b.data; }

  friend TAUTNN_INLINE batch_bool_type operator==(batch a, batch b) { return {a.data == b.data}; }
  friend TAUTNN_INLINE batch_bool_type operator!=(batch a, batch b) { return {a.data != b.data}; }
  friend TAUTNN_INLINE batch_bool_type operator<(batch a, batch b) { return {a.data < b.data}; }
  friend TAUTNN_INLINE batch_bool_type operator<=(batch a, batch b) { return {a.data <= b.data}; }
  friend TAUTNN_INLINE batch_bool_type operator>(batch a, batch b) { return {a.data > b.data}; }
  friend TAUTNN_INLINE batch_bool_type operator>=(batch a, batch b) { return {a.data >= b.data}; }

  // For integers.
  friend TAUTNN_INLINE batch operator&(batch a, batch b) { return a.data & b.data; }
  friend TAUTNN_INLINE batch operator|(batch a, batch b) { return a.data | b.data; }
  friend TAUTNN_INLINE batch operator^(batch a, batch b) { return a.data ^ b.data; }
  friend TAUTNN_INLINE batch operator<<(batch a, int count) { return a.data << count; }
  friend TAUTNN_INLINE batch operator>>(batch a, int count) { return a.data >> count; }
};
// clang-format on

template <class T, std::size_t Lanes>
using make_sized_batch_t = batch<T, Width<Lanes * sizeof(T)>>;

template <class V>
TAUTNN_INLINE V select(typename V::batch_bool_type condition, V if_true, V if_false) {
  return condition.data ? if_true.data : if_false.data;
}

template <class V>
TAUTNN_INLINE V fma(V a, V b, V c) {
#if defined(__aarch64__)
  if constexpr (V::size == 4)
    return vfmaq_f32(c.data, a.data, b.data);
  else
    return vfmaq_f64(c.data, a.data, b.data);
#else
  return a.data * b.data + c.data;  // math/x86.hpp has the fused ones.
#endif
}

template <class To, class T, class Arch>
TAUTNN_INLINE batch<To, Arch> converted(batch<T, Arch> x) {
  return TAUTNN_CONVERT_VECTOR(x.data, typename batch<To, Arch>::register_type);
}

template <class T, class Arch>
TAUTNN_INLINE auto to_int(batch<T, Arch> x) {
  return converted<std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>(x);
}

template <class T, class Arch>
TAUTNN_INLINE auto to_float(batch<T, Arch> x) {
  return converted<std::conditional_t<sizeof(T) == 4, float, double>>(x);
}

template <class T, std::size_t Bytes>
TAUTNN_INLINE batch<T, Width<Bytes>> sqrt(batch<T, Width<Bytes>> x) {
  constexpr bool single = sizeof(T) == 4;
  // clang-format off
#if defined(__aarch64__)
  if constexpr (single) return vsqrtq_f32(x.data);
  else return vsqrtq_f64(x.data);
#else
  if constexpr (Bytes == 16 && single) return _mm_sqrt_ps(x.data);
  else if constexpr (Bytes == 16) return _mm_sqrt_pd(x.data);
  else if constexpr (Bytes == 32 && single) return _mm256_sqrt_ps(x.data);
  else if constexpr (Bytes == 32) return _mm256_sqrt_pd(x.data);
  else if constexpr (single) return _mm512_sqrt_ps(x.data);
  else return _mm512_sqrt_pd(x.data);
#endif
  // clang-format on
}

template <class V>
TAUTNN_INLINE auto reduce_add(V x) {
  auto sum = x.data[0];
  for (std::size_t lane = 1; lane < V::size; ++lane) sum += x.data[lane];
  return sum;
}

}  // namespace tautnn::math::simd
// NOLINTEND(readability-identifier-naming)

#endif
