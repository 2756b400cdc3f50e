// Every primitive as Thrust calls that neither allocate nor wait, and products in cuBLAS.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tautnn/engines/cuda/memory.hpp"
#include "tautnn/engines/cuda/threads.hpp"
#include "tautnn/formulas/unfolding.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

struct Engine {
  /// Device memory. While it is not zero, the device skips all work but products.
  const std::uint64_t* blocked = nullptr;

  template <class First, class... Rest>
  void map(const First& first, const Rest&... rest) const {
    launch(ops::times(first.matrix.rows, first.matrix.columns),
           device_thread::Assign<First, Rest...>{pack(first, rest...)});
  }

  template <class A>
  void multiply(const A& a) const {
    using T = typename A::Element;
    const A rest = ops::with_destination_kept(a, copy_of<T>);
    const auto product = ops::product_in(a.formula);
    const auto& left = product.left.matrix;
    const auto& right = product.right.matrix;
    // To cuBLAS a row-major matrix is its transpose, so it is asked for right' left'.
    gemm(ColumnMajorProduct<T>{
        product.right.transposed, product.left.transposed, blas_size(a.matrix.columns),
        blas_size(a.matrix.rows), blas_size(product.left.columns()), right.data.get(),
        blas_size(right.stride), left.data.get(), blas_size(left.stride), a.adding() ? T{1} : T{0},
        a.matrix.data.get(), blas_size(a.matrix.stride)});
    if constexpr (!ops::is_bare_product<typename A::Source>) map(rest);
  }

  template <ops::OverWindows A>
  void multiply(const A& a) const {
    const auto pieces = ops::unfolding<most_unfolded>(*this, a, patches<typename A::Element>);
    if constexpr (ops::LeftFactor<A>::transposed)
      pieces.correlate(0, a.formula.left.count());
    else
      pieces.convolve();
  }

  template <class A>
  void multiply_each(std::size_t count, const A& a) const {
    launch(count * a.matrix.rows * a.matrix.columns, device_thread::MultiplyEach<A>{a});
  }

  template <class A>
  void gather(const A& a) const {
    map(a);
  }

  template <class Target, class Indices, class Source>
  void scatter(const Target& target, const Indices& indices, const Source& source) const {
    using device_thread::raw;
    const device_thread::Scatter<decltype(raw(target)), decltype(raw(indices)),
                                 decltype(raw(source))>
        body{raw(target), raw(indices), raw(source)};
    launch(std::min<std::size_t>(+body.groups, target.rows) * source.columns, body);
  }

  template <class A>
  void sum_columns(const A& a) const {
    reduce<ops::Sum, Each::column>(a, a.matrix.columns, ops::extents_of(a.formula).rows, 1);
  }

  template <class Join, class A>
  void reduce_rows(Join, const A& a) const {
    reduce<Join, Each::row>(a, a.matrix.rows, ops::extents_of(a.formula).columns, a.matrix.stride);
  }

  template <class A>
  void total(const A& a) const {
    const auto extents = ops::extents_of(a.formula);
    reduce<ops::Sum, Each::matrix>(a, 1, ops::times(extents.rows, extents.columns), 1);
  }

  template <class T, class Function>
  void generate(thrust::device_ptr<T> to, std::size_t size, const Function& function) const {
    launch(size, device_thread::Generate<T, Function>{to.get(), function});
  }

 private:
  using Each = device_thread::Each;

  /// A thread of a reduction joins this many terms, or more if the partial results would not fit.
  static constexpr std::size_t terms_per_thread = 32, most_partial_results = std::size_t{1} << 18;

  /// So many elements of a convolution's windows are enough to keep the device busy.
  static constexpr std::size_t most_unfolded = std::size_t{1} << 24;

  template <class Body>
  void launch(std::size_t count, const Body& body) const {
    for_each_index(count, device_thread::Unless<Body>{blocked, body});
  }

  static int blas_size(std::size_t size) {
    if (size > static_cast<std::size_t>(std::numeric_limits<int>::max()))
      fail("cuBLAS: a matrix has ", size, " rows or columns, but the limit is 2^31 - 1");
    return static_cast<int>(size);
  }

  template <class T>
  static T* partial_results() {
    thread_local const Buffer<T> memory{most_partial_results};
    return memory.data().get();
  }

  template <class T>
  static thrust::device_ptr<T> patches(std::size_t size) {
    thread_local Buffer<T> memory;
    return memory.with_room_for(size);
  }

  /// A copy that lasts until the next one on this thread.
  template <class T>
  static thrust::device_ptr<T> copy_of(thrust::device_ptr<T> values, std::size_t size) {
    thread_local Buffer<T> memory;
    Memory::copy(values, size, memory.with_room_for(size));
    return memory.data();
  }

  /// thrust::reduce would allocate, wait, and return its result to the host.
  template <class Join, Each Result, class A>
  void reduce(const A& a, std::size_t results, std::size_t length, std::size_t stride) const {
    auto columns = ops::extents_of(a.formula).columns;
    const device_thread::FormulaTerms<Result, typename A::Source, decltype(columns)> terms{
        a.formula, columns};
    join<Join>(terms, results, length, a.matrix.data.get(), stride, a.adding());
  }

  template <class Join, class Terms, class T>
  void join(const Terms& terms, std::size_t results, std::size_t length, T* to, std::size_t stride,
            bool adds) const {
    using Round = device_thread::Reduce<Join, Terms, T>;
    T* const partial = partial_results<T>();
    const std::size_t parts = std::min((length + terms_per_thread - 1) / terms_per_thread,
                                       most_partial_results / results);
    if (parts <= 1) return launch(results, Round{terms, results, length, 1, to, stride, adds});
    launch(parts * results, Round{terms, results, length, parts, partial, 1, false});
    join<Join>(device_thread::StoredTerms<T>{partial, results}, results, parts, to, stride, adds);
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
