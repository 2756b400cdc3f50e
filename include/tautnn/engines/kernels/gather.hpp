// Rows computed from other rows: windows, pooling, look-ups and reordering.
#pragma once

#include <cstddef>

#include "tautnn/engines/kernels/map.hpp"
#include "tautnn/engines/kernels/transpose.hpp"
#include "tautnn/formulas/windows.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// A source of a gather, a register at a time.
template <class V, class M, class Count>
struct RowReader {
  M matrix;
  std::size_t column;
  Count count;

  TAUTNN_INLINE constexpr V operator()(std::size_t row) const {
    return cursor<V>(row, column, count)(matrix, 0);
  }
  TAUTNN_INLINE constexpr auto scalar(std::size_t row) const {
    return matrix.data[matrix.offset(row, 0)];
  }
  TAUTNN_INLINE constexpr V zero() const { return V(math::Scalar<V>{}); }
};

/// This gather of single elements is a transposition, which can move whole registers.
template <std::size_t In, std::size_t Out, std::size_t Groups, class T>
void transpose_each(ops::SwapChannels<In, Out, Groups>, const T* from, T* to, std::size_t size) {
  constexpr std::size_t depth = In / Groups, width = Out / Groups;
  for (std::size_t i = 0; i < size; i += depth * Out) {
    for (std::size_t group = 0; group < Groups; ++group)
      transpose<depth, width, Out, In>(from + i + group * width, to + i + group * depth);
  }
}

template <class A>
concept Transposition =
    requires(A a) { kernels::transpose_each(a.formula.function, a.matrix.data, a.matrix.data, 0); };

template <bool Simd, Transposition A>
  requires Simd
void gather(A a) {
  transpose_each(a.formula.function, detail::get<0>(a.formula.sources).data, a.matrix.data,
                 a.matrix.rows);
}

template <bool Simd, class A>
constexpr void gather(A a) {
  using V = VectorFor<typename A::Element, Simd, typename A::Target::Columns>;
  const auto e = ops::product_in(a.formula);
  constexpr std::size_t group = decltype(e)::group;
  for (std::size_t i = 0; i < a.matrix.rows / group; ++i) {
    for_each_vector<V>(a.matrix.columns, [&]<class Count>(std::size_t first,
                                                          Count count) TAUTNN_LAMBDA {
      // Unrolled, the rows of a group share the arithmetic that locates them.
      detail::repeat<group>([&](std::size_t j) TAUTNN_LAMBDA {
        auto at = cursor<V>(i * group + j, first, count);
        at.product = detail::unpack(e.sources, [&]<class... M>(const M&... source) TAUTNN_LAMBDA {
          return e.function(i, j, RowReader<V, M, Count>{source, first, count}...);
        });
        at.write(a, ops::evaluate(a.formula, at));
      });
    });
  }
}

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
