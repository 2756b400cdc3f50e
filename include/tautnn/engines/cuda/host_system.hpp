// Stands in for gpu_system.hpp under Thrust's CPP device system, so that everything above it can be
// tested without a GPU.
#pragma once

#include <thrust/device_free.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cstddef>
#include <cstring>
#include <string>

#include "tautnn/engines/cuda/product.hpp"
#include "tautnn/engines/xtensor/engine.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// The copies between host and device so far. On a GPU, each may wait for all queued work.
inline thread_local std::size_t transfers = 0;

inline std::string obstacle() { return {}; }

inline void release(void* memory) noexcept {
  thrust::device_free(thrust::device_ptr<void>{memory});
}

/// Runs backwards, unlike the CPU's engines, so that work which depends on the order shows.
template <class Body>
void for_each_index(std::size_t count, const Body& body) {
  thrust::for_each_n(thrust::device, thrust::counting_iterator<std::size_t>{0}, count,
                     [&](std::size_t i) { body(count - 1 - i); });
}

inline void upload(const void* from, std::size_t bytes, void* to) {
  ++transfers;
  std::memcpy(to, from, bytes);
}

inline void download(const void* from, std::size_t bytes, void* to) { upload(from, bytes, to); }

template <class T>
void gemm(const ColumnMajorProduct<T>& p) {
  const auto flag = [](bool transposed) { return transposed ? cxxblas::Trans : cxxblas::NoTrans; };
  cxxblas::gemm(cxxblas::ColMajor, flag(p.transpose_a), flag(p.transpose_b), p.m, p.n, p.k, T{1},
                p.a, p.a_stride, p.b, p.b_stride, p.beta, p.c, p.c_stride);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
