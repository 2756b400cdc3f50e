// An engine whose every number is a register, with one signal in each lane.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/engines/kernels/panels.hpp"
#include "tautnn/formulas/addend.hpp"
#include "tautnn/formulas/primitives.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET {

/// Points at numbers that lie `Pitch` apart, with those of the other lanes between them.
template <class T, std::size_t Pitch>
class InLanes {
 public:
  using value_type = T;

  InLanes() = default;
  TAUTNN_INLINE InLanes(T* first, Index<Pitch>) : first_(first) {}
  TAUTNN_INLINE operator InLanes<const T, Pitch>() const { return {first_, {}}; }

  TAUTNN_INLINE T* first() const { return first_; }
  TAUTNN_INLINE InLanes operator+(std::size_t n) const { return {first_ + n * Pitch, {}}; }
  TAUTNN_INLINE InLanes operator-(std::size_t n) const { return {first_ - n * Pitch, {}}; }
  TAUTNN_INLINE InLanes& operator+=(std::size_t n) { return *this = *this + n; }

 private:
  T* first_ = nullptr;
};

/// The primitives that an op which declares `in_lanes` may use in inference. Matrices of plain
/// pointers are weights, which all lanes share.
template <class V>
class LaneEngine {
  /// One element or, in a wider register, several of a row.
  template <class Register>
  struct Elements {
    using Vector = Register;
    std::size_t row, column;
    Vector product = Vector(math::Scalar<V>{});

    template <class M>
    TAUTNN_INLINE Vector operator()(const M& m, std::size_t = 0) const {
      if constexpr (std::is_pointer_v<decltype(m.data)>)
        return Vector(m.data[m.offset(row, column)]);
      else
        return load<Vector>((m.data + m.offset(row, column)).first());
    }

    template <class A>
    TAUTNN_INLINE void write(const A& a, Vector v) const {
      static_assert(!A::may_add);
      store_to((a.matrix.data + a.matrix.offset(row, column)).first(), v);
    }
  };
  using Element = Elements<V>;

  /// Whether the formula reads neither weights nor a single column.
  template <class E, std::size_t N = 0>
  static constexpr bool reads_whole_rows() {
    if constexpr (N == E::matrices) {
      return true;
    } else {
      using M = decltype(ops::leaf<N>(std::declval<E>()));
      return !std::is_pointer_v<decltype(M::data)> && !ops::is_one<typename M::Columns> &&
             reads_whole_rows<E, N + 1>();
    }
  }

  /// The widest register, if it can hold several elements of formula `E`.
  template <class E>
  using WideFor = std::conditional_t<(lane_count<V> > 1) && reads_whole_rows<E>(),
                                     VectorFor<math::Scalar<V>, true, std::size_t>, V>;

  template <class Wide>
  static TAUTNN_INLINE Wide joined(const V* parts) {
#if TAUTNN_HAS_X86_SIMD
    if constexpr (!std::is_same_v<Wide, V>) {
      using Half = math::Half<Wide>;
      return math::x86::join(joined<Half>(parts).data,
                             joined<Half>(parts + lane_count<Half> / lane_count<V>).data);
    } else
#endif
      return *parts;
  }

  template <class A>
  static TAUTNN_INLINE void assign(A a) {
    using Wide = WideFor<typename A::Source>;
    constexpr std::size_t each = lane_count<Wide> / lane_count<V>,
                          columns = A::Target::Columns::value, whole = columns / each * each;
    const auto one = [&](auto at) TAUTNN_LAMBDA { at.write(a, ops::evaluate(a.formula, at)); };
    for (std::size_t row = 0; row < a.matrix.rows; ++row) {
      for (std::size_t c = 0; c != whole; c += each) one(Elements<Wide>{row, c});
      for (std::size_t c = whole; c != columns; ++c) one(Element{row, c});
    }
  }

 public:
  /// One after another, since each alone is a short chain whose elements can overlap.
  static TAUTNN_INLINE void map(const auto&... assignments) { (assign(assignments), ...); }

  template <class A>
  static TAUTNN_INLINE void multiply(A a) {
    const auto product = ops::product_in(a.formula);
    static_assert(!decltype(product.left)::transposed && !decltype(product.right)::transposed);
    for (std::size_t row = 0; row < a.matrix.rows; ++row) {
      for_each_panel<math::Scalar<V>, A::Target::Columns::value, register_count * 3 / 4>(
          [&](std::size_t first, auto width) TAUTNN_LAMBDA {
            multiply_columns<width>(a, product.left.matrix, product.right.matrix, row, first);
          });
    }
  }

  /// Joins the elements along each axis that the destination lacks.
  template <class Join, class A>
  static TAUTNN_INLINE void reduce_rows(Join join, A a) {
    const auto size = ops::extents_of(a.formula);
    const std::size_t down = size.rows / a.matrix.rows, across = size.columns / a.matrix.columns;
    for (std::size_t row = 0; row < a.matrix.rows; ++row) {
      for (std::size_t column = 0; column < a.matrix.columns; ++column) {
        V result(Join::template start<math::Scalar<V>>);
        for (std::size_t i = 0; i < down * across; ++i) {
          result = join(result,
                        ops::evaluate(a.formula, Element{row + i / across, column + i % across}));
        }
        Element{row, column}.write(a, result);
      }
    }
  }

  static TAUTNN_INLINE void sum_columns(const auto& a) { reduce_rows(ops::Sum{}, a); }
  static TAUTNN_INLINE void total(const auto& a) { reduce_rows(ops::Sum{}, a); }

 private:
  template <std::size_t Width, class A>
  static TAUTNN_INLINE void multiply_columns(const A& a, const auto& x, const auto& weights,
                                             std::size_t row, std::size_t first) {
    V sums[Width];
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i < Width; ++i) {
      if constexpr (ops::has_addend<typename A::Source>)
        sums[i] = Element{row, first + i}(ops::addend_in(a.formula));
      else
        sums[i] = V(math::Scalar<V>{});
    }
    for (std::size_t k = 0; k < x.columns; ++k) {
      const V input = Element{row, k}(x);
      TAUTNN_UNROLL_LOOP
      for (std::size_t i = 0; i < Width; ++i)
        sums[i] = math::multiply_add(input, Element{k, first + i}(weights), sums[i]);
    }
    // A load waits long for narrower stores, so these are as wide as a map's loads.
    auto rest = ops::without_addend(a.formula);
    using Wide = WideFor<decltype(rest)>;
    constexpr std::size_t each = lane_count<Wide> / lane_count<V>, whole = Width / each * each;
    const auto one = [&](auto at) TAUTNN_LAMBDA { at.write(a, ops::evaluate(rest, at)); };
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = 0; i != whole; i += each)
      one(Elements<Wide>{row, first + i, joined<Wide>(&sums[i])});
    TAUTNN_UNROLL_LOOP
    for (std::size_t i = whole; i != Width; ++i) one(Element{row, first + i, sums[i]});
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET
