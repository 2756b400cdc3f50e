// The compiler extensions that the library's files share, and the name of the instruction set.
#pragma once

#if defined(__CUDACC__)
#define TAUTNN_HOST_DEVICE __host__ __device__
#else
#define TAUTNN_HOST_DEVICE
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define TAUTNN_INLINE __forceinline
#define TAUTNN_NOINLINE __declspec(noinline)
#define TAUTNN_COLD __declspec(noinline)
#define TAUTNN_LAMBDA
#define TAUTNN_FLATTEN
#define TAUTNN_SIGNATURE __FUNCSIG__
#define TAUTNN_TRAP() __debugbreak()
#define TAUTNN_PREFETCH(address) static_cast<void>(address)
#else
#if defined(__OPTIMIZE_SIZE__) && !defined(__SSE2__)
// Firmware built for size: kernels do not unroll.
#define TAUTNN_SMALL_CODE 1
#endif
// For sanitizers, which would check every inlined copy. All files must then have the same SIMD
// flags.
#if defined(TAUTNN_NO_FORCED_INLINING)
#define TAUTNN_INLINE inline
#define TAUTNN_FLATTEN
#define TAUTNN_LAMBDA
#else
#define TAUTNN_INLINE __attribute__((always_inline)) inline
#define TAUTNN_FLATTEN __attribute__((flatten))
#define TAUTNN_LAMBDA __attribute__((always_inline))
#endif
#define TAUTNN_NOINLINE __attribute__((noinline))
#define TAUTNN_COLD __attribute__((noinline, cold))
#define TAUTNN_SIGNATURE __PRETTY_FUNCTION__
#if defined(__CUDA_ARCH__)
#define TAUTNN_TRAP() __trap()
#else
#define TAUTNN_TRAP() __builtin_trap()
#endif
#define TAUTNN_PREFETCH(address) __builtin_prefetch(address)
#endif

// Unrolls the short loop that follows. That compiles in less time than a lambda for each pass.
#if defined(__CUDA_ARCH__) || !defined(__GNUC__)
#define TAUTNN_UNROLL_LOOP
#elif defined(__NVCC__)  // It does not know the pragma, but passes it to the host's compiler.
#define TAUTNN_UNROLL_LOOP                                                                \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 32") \
      _Pragma("nv_diagnostic pop")
#elif defined(__clang__)
#define TAUTNN_UNROLL_LOOP _Pragma("unroll")
#else
#define TAUTNN_UNROLL_LOOP _Pragma("GCC unroll 32")
#endif

// Keeps the loop that follows as it is, as g++ does anyway.
#if defined(__clang__) && !defined(__CUDACC__) && defined(__x86_64__)
#define TAUTNN_KEEP_LOOP _Pragma("nounroll")
#else
#define TAUTNN_KEEP_LOOP
#endif

#if defined(__CUDA_ARCH__)
#define TAUTNN_UNROLL_ON_DEVICE _Pragma("unroll")
#else
#define TAUTNN_UNROLL_ON_DEVICE
#endif

// g++ specialises a function for constant arguments, and may then round each copy differently.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define TAUTNN_ONE_COPY __attribute__((noinline, noclone))
#else
#define TAUTNN_ONE_COPY TAUTNN_NOINLINE
#endif

#ifndef TAUTNN_SMALL_CODE
#define TAUTNN_SMALL_CODE 0
#endif

// g++ flattens all the way down, and clang only a function's own calls. This takes it a level on.
#if defined(__clang__) && !defined(__NO_INLINE__) && !defined(__CUDACC__) && !TAUTNN_SMALL_CODE
#define TAUTNN_FLATTEN_FURTHER TAUTNN_FLATTEN
#else
#define TAUTNN_FLATTEN_FURTHER
#endif

#if defined(__unix__) || defined(__APPLE__) || defined(_WIN32)
#define TAUTNN_HAS_OPERATING_SYSTEM 1
#else
#define TAUTNN_HAS_OPERATING_SYSTEM 0
#endif

/// Marks a formula: a function that serves scalars, SIMD registers, constant evaluation and CUDA
/// devices. It is always inlined, so files with different SIMD flags never share a copy of it.
#define TAUTNN_FN TAUTNN_HOST_DEVICE TAUTNN_INLINE constexpr

/// A TAUTNN_FN that calls a user's function. If that is for the host alone, nvcc would leave an
/// empty kernel, with a warning at most, and none in a system header. From `__device__` code it is
/// an error.
#if defined(__CUDA_ARCH__) && defined(__CUDACC_RELAXED_CONSTEXPR__)
#define TAUTNN_CALLS_USER __device__ TAUTNN_INLINE constexpr
#else
#define TAUTNN_CALLS_USER TAUTNN_FN
#endif

// The built-ins, unlike their wrappers in namespace std, leave no function behind at -O0 and draw
// no warning from nvcc. g++, clang, MSVC and nvcc all have them.
#define TAUTNN_IS_CONSTANT_EVALUATED() __builtin_is_constant_evaluated()
#define TAUTNN_BIT_CAST(To, value) __builtin_bit_cast(To, value)

#if !defined(TAUTNN_NO_SIMD) && !defined(__CUDACC__) && \
    (defined(__GNUC__) || __has_include(<xsimd/xsimd.hpp>)) && \
    (defined(__SSE2__) || defined(_M_X64) || (defined(__aarch64__) && defined(__ARM_NEON)) || defined(_M_ARM64))
#define TAUTNN_HAS_SIMD 1
#else
#define TAUTNN_HAS_SIMD 0
#endif

#if defined(__NO_INLINE__) || (defined(_MSC_VER) && defined(_DEBUG))
#define TAUTNN_INLINES 0
#else
#define TAUTNN_INLINES 1
#endif

// Where nothing is inlined, as at -O0, xsimd's functions are calls, under names that files for
// different processors share. See math/vectors.hpp for what stands in.
#if TAUTNN_HAS_SIMD && (!defined(__GNUC__) || \
                        (TAUTNN_INLINES && !defined(TAUTNN_NO_XSIMD) && __has_include(<xsimd/xsimd.hpp>)))
#define TAUTNN_USES_XSIMD 1
#else
#define TAUTNN_USES_XSIMD 0
#define TAUTNN_VECTOR_OF(bytes) __attribute__((vector_size(bytes)))
#define TAUTNN_VECTOR_IN_MEMORY(bytes, alignment) \
  __attribute__((vector_size(bytes), aligned(alignment), may_alias))
#define TAUTNN_CONVERT_VECTOR(...) __builtin_convertvector(__VA_ARGS__)
#endif

// In a debug build, g++ still optimises a function with this, and what must be inlined into it.
#if !TAUTNN_INLINES && TAUTNN_HAS_SIMD && defined(__GNUC__) && !defined(__clang__) && \
    !defined(TAUTNN_NO_FORCED_INLINING)
#define TAUTNN_FAST_IN_DEBUG __attribute__((optimize("O1"), noinline))
#else
#define TAUTNN_FAST_IN_DEBUG TAUTNN_INLINE
#endif

// For a large function under a TAUTNN_FLATTEN. g++ would optimise a TAUTNN_INLINE one again in each
// function that it passes through on its way there.
#if TAUTNN_INLINES && TAUTNN_HAS_SIMD && defined(__GNUC__) && !defined(__clang__)
#define TAUTNN_INLINE_LATE inline
#else
#define TAUTNN_INLINE_LATE TAUTNN_INLINE
#endif

// Any arrangement of the lanes of two registers, in the instructions that the compiler finds best.
#if TAUTNN_HAS_SIMD && (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12))
#define TAUTNN_HAS_SHUFFLE 1
#define TAUTNN_SHUFFLE(...) __builtin_shufflevector(__VA_ARGS__)
#else
#define TAUTNN_HAS_SHUFFLE 0
#endif

// Keeps the compiler from knowing where a register came from, or merging its load with another.
#if !TAUTNN_HAS_SIMD || !defined(__GNUC__)
#define TAUTNN_HIDE_ORIGIN(value)
#elif defined(__aarch64__)
#define TAUTNN_HIDE_ORIGIN(value) __asm__("" : "+w"(value))
#else
#define TAUTNN_HIDE_ORIGIN(value) __asm__("" : "+v"(value))
#endif

// Has a register computed here, in the order of the source. It only pays for clang with AVX2.
#if TAUTNN_HAS_SIMD && defined(__clang__) && defined(__FMA__) && !defined(__AVX512F__)
#define TAUTNN_COMPUTE_NOW(value) __asm__ volatile("" : "+v"(value))
#else
#define TAUTNN_COMPUTE_NOW(value)
#endif

// Hides the origin of an address. g++ would otherwise keep a counter for each constant offset from
// it.
#if defined(__GNUC__) && !defined(__CUDACC__)
#define TAUTNN_HIDE_ADDRESS(pointer) __asm__("" : "+r"(pointer))
// This one also stays in its loop, so that nothing is worked out from the address beforehand.
#define TAUTNN_RENEW_ADDRESS(pointer) __asm__ volatile("" : "+r"(pointer))
#else
#define TAUTNN_HIDE_ADDRESS(pointer) static_cast<void>(pointer)
#define TAUTNN_RENEW_ADDRESS(pointer) static_cast<void>(pointer)
#endif

// -ffast-math lets the compiler assume that no NaN exists, and so turn one into any number.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__ && !defined(__CUDACC__)
#define TAUTNN_ASSUMES_FINITE 1
#define TAUTNN_HIDE_INTEGER(value) __asm__("" : "+r"(value))
#else
#define TAUTNN_ASSUMES_FINITE 0
#define TAUTNN_HIDE_INTEGER(value)
#endif

// Whether x86 registers of every width give the same bits. They may differ in having a fused
// multiply-add, and in how -ffast-math approximates a quotient.
#if defined(__FMA__) && !TAUTNN_ASSUMES_FINITE
#define TAUTNN_WIDTHS_ROUND_ALIKE 1
#else
#define TAUTNN_WIDTHS_ROUND_ALIKE 0
#endif

// An x86 maximum or minimum whose operands the compiler cannot swap.
#if defined(__AVX__)
#define TAUTNN_IN_THIS_ORDER(instruction, a, b) \
  __asm__("v" instruction " {%2, %1, %0|%0, %1, %2}" : "=v"(a) : "v"(a), "v"(b))
#else
#define TAUTNN_IN_THIS_ORDER(instruction, a, b) \
  __asm__(instruction " {%1, %0|%0, %1}" : "+x"(a) : "x"(b))
#endif

// g++ 12 warns that its own AVX-512 intrinsics read an undefined register (GCC bug 105593).
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13 && !defined(__CUDACC__)
#define TAUTNN_BEGIN_INTRINSICS                                                        \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"") \
      _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
#define TAUTNN_END_INTRINSICS _Pragma("GCC diagnostic pop")
#else
#define TAUTNN_BEGIN_INTRINSICS
#define TAUTNN_END_INTRINSICS
#endif

// The floating-point control register, and its bits that treat subnormal numbers as zero.
#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#define TAUTNN_FLUSH_BITS 0x8040U
#define TAUTNN_GET_FLOAT_MODE(mode) ((mode) = _mm_getcsr())
#define TAUTNN_SET_FLOAT_MODE(mode) _mm_setcsr(static_cast<unsigned>(mode))
#elif defined(__aarch64__)
#define TAUTNN_FLUSH_BITS 0x1000000U
#define TAUTNN_GET_FLOAT_MODE(mode) __asm__ volatile("mrs %0, fpcr" : "=r"(mode))
#define TAUTNN_SET_FLOAT_MODE(mode) __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory")
#endif

// Older clang shows a string in a template argument as a list of character codes.
#if defined(__clang__) && __clang_major__ < 16
#define TAUTNN_SHOWS_STRING_ARGUMENTS 0
#else
#define TAUTNN_SHOWS_STRING_ARGUMENTS 1
#endif

// The order of int8 weights that suits the processor, as a number of Int8Target, and its kernels.
#if defined(__ARM_FEATURE_MVE)
#define TAUTNN_INT8_TARGET 2
#elif defined(__aarch64__) || defined(_M_ARM64)
#define TAUTNN_INT8_TARGET 3
#elif defined(__x86_64__) || defined(_M_X64)
#define TAUTNN_INT8_TARGET 4
#else
#define TAUTNN_INT8_TARGET 1
#endif

#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(TAUTNN_NO_SIMD)
#if defined(__ARM_FEATURE_MVE)
#define TAUTNN_INT8_HELIUM
#elif defined(__aarch64__) && defined(__ARM_NEON)
#define TAUTNN_INT8_NEON
#elif defined(__ARM_FEATURE_SIMD32) && defined(__thumb2__) && defined(__ARM_FEATURE_UNALIGNED)
#define TAUTNN_INT8_DSP
#elif defined(__x86_64__) && defined(__AVX512VNNI__) && defined(__AVX512VL__) && \
    defined(__AVX512BW__) && defined(__AVX512DQ__)
#define TAUTNN_INT8_VNNI
#elif defined(__x86_64__) && defined(__AVX2__)
#define TAUTNN_INT8_AVX2
#elif defined(__x86_64__) && defined(__SSE2__)
#define TAUTNN_INT8_SSE2
#endif
#endif

// Code that runs lives in an inline namespace named after the instruction set. Otherwise the linker
// would keep one copy of each function, and a file built for any processor could end up in AVX
// code.
#if defined(TAUTNN_INT8_VNNI) && defined(__AVX512VBMI__)
#define TAUTNN_INSTRUCTIONS avx512_vnni_vbmi
#elif defined(TAUTNN_INT8_VNNI)
#define TAUTNN_INSTRUCTIONS avx512_vnni
#elif defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
#define TAUTNN_INSTRUCTIONS avx512
#elif defined(__AVX512F__)
#define TAUTNN_INSTRUCTIONS avx512f
#elif defined(__AVX2__) && defined(__FMA__)
#define TAUTNN_INSTRUCTIONS avx2_fma
#elif defined(__AVX2__)
#define TAUTNN_INSTRUCTIONS avx2
#elif defined(__FMA__)
#define TAUTNN_INSTRUCTIONS avx_fma
#elif defined(__AVX__)
#define TAUTNN_INSTRUCTIONS avx
#elif defined(__SSE4_2__)
#define TAUTNN_INSTRUCTIONS sse42
#elif defined(__SSE4_1__)
#define TAUTNN_INSTRUCTIONS sse41
#elif defined(__SSSE3__)
#define TAUTNN_INSTRUCTIONS ssse3
#elif defined(__SSE3__)
#define TAUTNN_INSTRUCTIONS sse3
#elif defined(__ARM_FEATURE_SVE)
#define TAUTNN_INSTRUCTIONS sve
#elif defined(__ARM_FEATURE_DOTPROD)
#define TAUTNN_INSTRUCTIONS dotprod
#else
#define TAUTNN_INSTRUCTIONS base
#endif

#define TAUTNN_JOIN_TOKENS(a, b) a##b
#define TAUTNN_JOIN(a, b) TAUTNN_JOIN_TOKENS(a, b)
#if TAUTNN_HAS_SIMD
#define TAUTNN_TARGET TAUTNN_INSTRUCTIONS
#else
#define TAUTNN_TARGET TAUTNN_JOIN(TAUTNN_INSTRUCTIONS, _scalar)
#endif
