// The values of a schedule and their gradients, as matrices in the memory of a Frame.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"
#include "tautnn/graph/schedule.hpp"
#include "tautnn/infer/frame.hpp"

namespace tautnn::detail {

template <bool Batched, bool Timed, class F>
TAUTNN_INLINE constexpr auto sample_count([[maybe_unused]] const F& frame) {
  if constexpr (Timed)
    return ops::times(frame.rows, frame.steps);
  else if constexpr (Batched)
    return frame.rows;
  else
    return Index<1>{};
}

/// Where the per-batch scratch starts.
template <class Net, class Mode, class F>
TAUTNN_INLINE constexpr auto shared_scratch(const F& frame) {
  constexpr std::size_t per_sample = schedule<Net, Mode>.scratch.per_sample;
  return frame.scratch + per_sample * frame.pitch;
}

/// Value `Id`. Whoever reads it says in how many `rows` of which width.
template <class Net, class Mode, std::size_t Id>
class Stored {
  static constexpr Step step = plan<Net>.steps[Id];
  static constexpr Node node = schedule<Net, Mode>.nodes[Id];

 public:
  template <class F>
  static TAUTNN_INLINE constexpr auto address(const F& frame) {
    if constexpr (step.kind == Kind::input) {
      return frame.inputs[Index<step.index>{}];
    } else if constexpr (step.kind == Kind::tensor) {
      return frame.weights.template at<tensor()>();
    } else if constexpr (node.output != none) {
      return frame.outputs[Index<node.output>{}];
    } else if constexpr (node.is_view) {
      return Stored<Net, Mode, node.operands[0]>::address(frame) +
             std::size_t{Index<step.slicing.first>{}};
    } else {
      return in_scratch<node.offset>(frame);
    }
  }

  template <class F, class Rows, class Columns>
  static TAUTNN_INLINE constexpr auto read(const F& frame, Rows rows, Columns columns) {
    using P = decltype(F::read_only(address(frame)));
    if constexpr (node.is_view) {
      return ops::Matrix<P, Rows, Columns, Index<step.slicing.stride>>{
          P{address(frame)}, rows, {}, {}};
    } else if constexpr (step.computes() && ops::is_one<Rows>) {
      return ops::JustComputed<ops::Matrix<P, Rows, Columns>>{
          ops::matrix(P{address(frame)}, rows, columns)};
    } else {
      return ops::matrix(P{address(frame)}, rows, columns);
    }
  }

  template <class F>
  static TAUTNN_INLINE constexpr typename F::Pointer gradient_address(const F& frame) {
    if constexpr (step.kind == Kind::input) {
      return frame.input_gradients[Index<step.index>{}];
    } else if constexpr (step.kind == Kind::tensor) {
      constexpr std::size_t offset = trained_layout<Net, typename Mode::Frozen>.offsets[tensor()];
      return frame.gradients + offset;
    } else if constexpr (node.output != none) {
      return frame.output_gradients[Index<node.output>{}];
    } else {
      return in_scratch<node.gradient_offset>(frame);
    }
  }

  template <class F>
  static TAUTNN_INLINE constexpr auto read_gradient(const F& frame, auto rows, auto columns) {
    return ops::matrix(typename F::ConstPointer{gradient_address(frame)}, rows, columns);
  }

  /// Takes a gradient of the value, which is an activation's, back through that activation.
  template <class F>
  static TAUTNN_INLINE constexpr auto slope(const F& frame, auto rows, auto columns) {
    const auto outputs = read(frame, rows, columns);
    auto outer = ops::map(MapGradient<typename CallAt<Net, Id>::Layer>{},
                          ops::Hole<typename decltype(outputs)::Element>{}, outputs);
    return ops::Within<decltype(outer)>{outer};
  }

  /// Where a reader writes its share of the gradient.
  template <bool Adds, class F>
  static TAUTNN_INLINE constexpr auto gradient(const F& frame, auto rows, auto columns) {
    const auto matrix = ops::matrix(gradient_address(frame), rows, columns);
    if constexpr (step.kind == Kind::tensor) {
      return ops::destination(matrix, Adds || frame.accumulates);
    } else if constexpr (node.reader_applies_slope) {
      return ops::destination(matrix, std::false_type{}, slope(frame, rows, columns));
    } else {
      return ops::destination(matrix, std::bool_constant<Adds>{});
    }
  }

 private:
  static constexpr std::size_t tensor() {
    return layout<Net>.layers[step.member].first_tensor + step.index;
  }

  template <std::size_t Offset, class F>
  static TAUTNN_INLINE constexpr auto in_scratch(const F& frame) {
    if constexpr (step.batched)
      return frame.scratch + Offset * frame.pitch;
    else
      return shared_scratch<Net, Mode>(frame) + Offset;
  }
};

}  // namespace tautnn::detail
