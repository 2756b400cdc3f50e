// Matrices as xtensor expressions whose elements are SIMD registers.
//
// xtensor's own SIMD path takes only operands of one shape, starts and ends each run with scalars,
// and needs XTENSOR_USE_XSIMD. Seen as a tensor of registers, a matrix needs none of that: with 16
// lanes, [32, 70] floats are [32, 4] whole registers, and an edge of [32, 1] that hold 6 each. A
// bias is [1, 4] and a column [32, 1], so both broadcast by whole registers.
#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <type_traits>

#include "tautnn/engines/kernels/gather.hpp"
#include "tautnn/engines/kernels/registers.hpp"
#include "tautnn/formulas/long_sums.hpp"
#include "tautnn/support/xtensor.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {
template <class Source>
class Registers;
}

template <class Source>
struct xt::xiterable_inner_types<tautnn::detail::Registers<Source>> {
  using inner_shape_type = std::array<std::size_t, 2>;
  using const_stepper = xt::xindexed_stepper<tautnn::detail::Registers<Source>, true>;
  using stepper = const_stepper;
};

namespace tautnn::detail::inline TAUTNN_TARGET {

/// The xtensor expression whose element (row, column) is the register `source(row, column)`. It is
/// what xt::xgenerator is, less the shared pointer that every formula would have to compile.
template <class Source>
class Registers : public xt::xexpression<Registers<Source>>,
                  public xt::xconst_iterable<Registers<Source>> {
 public:
  // NOLINTBEGIN(readability-identifier-naming): xtensor's names.
  using value_type = typename Source::Vector;
  using reference = value_type;
  using const_reference = value_type;
  using pointer = value_type*;
  using const_pointer = const value_type*;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using shape_type = std::array<std::size_t, 2>;
  using inner_shape_type = shape_type;
  using const_stepper = xt::xindexed_stepper<Registers, true>;
  using stepper = const_stepper;
  using bool_load_type = math::Scalar<value_type>;
  using expression_tag = xt::xtensor_expression_tag;
  // NOLINTEND(readability-identifier-naming)
  static constexpr xt::layout_type static_layout = xt::layout_type::dynamic;
  static constexpr bool contiguous_layout = false;

  TAUTNN_INLINE Registers(Source source, std::size_t rows, std::size_t columns)
      : source_(source), shape_{rows, columns} {}

  const shape_type& shape() const { return shape_; }
  size_type dimension() const { return 2; }
  size_type size() const { return shape_[0] * shape_[1]; }
  xt::layout_type layout() const { return static_layout; }
  bool is_contiguous() const { return false; }
  bool has_linear_assign(const auto& /*strides*/) const { return false; }
  bool broadcast_shape(auto& shape, bool /*reuse_cache*/ = false) const {
    return xt::broadcast_shape(shape_, shape);
  }

  TAUTNN_INLINE value_type unchecked(size_type row, size_type column) const {
    return source_(row, column);
  }
  value_type operator()(size_type row, size_type column) const { return source_(row, column); }
  value_type element(auto /*first*/, auto last) const {
    return source_(*std::prev(last, 2), *std::prev(last));
  }

  const_stepper stepper_begin(const auto& shape) const { return {this, shape.size() - 2}; }
  const_stepper stepper_end(const auto& shape, xt::layout_type) const {
    return {this, shape.size() - 2, true};
  }

 private:
  Source source_;
  shape_type shape_;
};

// The sources of registers. Each register holds `count` elements.

/// Rows in memory. A stride of zero broadcasts the first.
template <class V, class Count, class T = const math::Scalar<V>>
struct StoredRows {
  using Vector = V;
  T* data;
  std::size_t stride;
  Count count;

  TAUTNN_INLINE T* address(std::size_t row, std::size_t column) const {
    return data + row * stride + column * math::lane_count<V>;
  }
  TAUTNN_INLINE V operator()(std::size_t row, std::size_t column) const {
    return kernels::load<V>(address(row, column), count);
  }
};

/// One column in memory, with each element in all lanes.
template <class V>
struct RepeatedColumn {
  using Vector = V;
  const math::Scalar<V>* data;
  std::size_t stride;

  TAUTNN_INLINE V operator()(std::size_t row, std::size_t) const { return V(data[row * stride]); }
};

template <class V>
struct RepeatedRegister {
  using Vector = V;
  V value;

  TAUTNN_INLINE V operator()(std::size_t, std::size_t) const { return value; }
};

/// The rows of an ops::Gather, from element `first` on.
template <class V, class Count, class Gather>
struct GatheredRows {
  using Vector = V;
  Gather gather;
  std::size_t first;
  Count count;

  TAUTNN_INLINE V operator()(std::size_t row, std::size_t column) const {
    const std::size_t start = first + column * math::lane_count<V>;
    return unpack(gather.sources, [&]<class... M>(const M&... source) TAUTNN_LAMBDA {
      return gather.function(row / Gather::group, row % Gather::group,
                             kernels::RowReader<V, M, Count>{source, start, count}...);
    });
  }
};

/// The same for an ops::Product, whose right side must not be transposed.
template <class V, class Count, class Product>
struct MultipliedRows {
  using Vector = V;
  Product product;
  std::size_t first;
  Count count;

  TAUTNN_INLINE V operator()(std::size_t row, std::size_t column) const {
    const auto& left = product.left;
    const auto& right = product.right;
    const auto* factors = right.matrix.data + first + column * math::lane_count<V>;
    return ops::sum_of(left.columns(), V(math::Scalar<V>{}), [&](std::size_t k) TAUTNN_LAMBDA {
      return V(left.matrix.data[left.offset(row, k)]) *
             kernels::load<V>(factors + right.offset(k, 0), count);
    });
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
