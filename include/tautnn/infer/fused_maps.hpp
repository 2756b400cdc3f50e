// The maps of one task as a single formula, and that formula's backward pass.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tautnn/formulas/primitives.hpp"
#include "tautnn/infer/values.hpp"

namespace tautnn::detail {

/// A plain number of a plan. One that is too large for `T` is infinite, unless it rounds to the
/// largest float, as the shortest digits of that do: 3.4028235e38.
template <class T>
constexpr T constant_as(double given) {
  constexpr double largest = math::largest<T>;
  const double size = given < 0 ? -given : given;
  const T beyond = sizeof(T) == 4 && size < 0x1.ffffffp127 ? math::largest<T> : math::infinity<T>;
  return size > largest ? (given < 0 ? -beyond : beyond) : static_cast<T>(given);
}

/// The tree of task `Task`. Its leaves are stored values, plain numbers and, where it extends the
/// write of an op, that op's own formula.
template <class Net, class Mode, class F, std::size_t Task>
class FusedMaps {
  template <std::size_t Id>
  static constexpr Step step = plan<Net>.steps[Id];
  template <std::size_t Id>
  static constexpr Node node = schedule<Net, Mode>.nodes[Id];
  static constexpr std::size_t root = node<Task>.writes, width = node<Task>.columns;
  static constexpr MapTraits domain = step<root>.map;
  using T = typename ops::Pointee<typename F::Pointer>::type;
  using Root = Stored<Net, Mode, root>;

  template <std::size_t Id>
  using MapAt = typename CallAt<Net, Id>::Layer;
  template <std::size_t Id>
  using OperandsOf = std::make_index_sequence<step<Id>.operand_count>;

  template <Spans Part>
  static TAUTNN_INLINE constexpr auto rows([[maybe_unused]] const F& frame) {
    if constexpr (Part == Spans::all || Part == Spans::one_column) {
      return ops::times(sample_count<domain.batched, domain.timed>(frame),
                        Index<domain.size / width>{});
    } else {
      return Index<1>{};
    }
  }

  template <Spans Part>
  using Columns = Index<Part == Spans::all || Part == Spans::one_row ? width : 1>;

  template <std::size_t Id, std::size_t K>
  static TAUTNN_INLINE constexpr auto operand([[maybe_unused]] const F& frame) {
    constexpr std::size_t value = node<Id>.operands[K];
    constexpr Spans part = step<Id>.map.operands[K];
    if constexpr (step<value>.kind == Kind::constant) {
      constexpr T number = constant_as<T>(step<value>.constant);
      return ops::Constant<T>{number};
    } else if constexpr (value == Task) {
      return ops::Hole<T>{};
    } else if constexpr (node<value>.task == Task) {
      return formula<value>(frame, OperandsOf<value>{});
    } else if constexpr (value == node<Task>.overwrites && root != Task) {
      // A pointer that can write tells the engine that this may be the destination.
      return ops::node(ops::matrix(Root::address(frame), rows<part>(frame), Columns<part>{}));
    } else {
      return ops::node(Stored<Net, Mode, value>::read(frame, rows<part>(frame), Columns<part>{}));
    }
  }

  /// One of the last two tensors of an op that acts as a map. Each is one row.
  template <std::size_t Id, std::size_t FromEnd>
  static TAUTNN_INLINE constexpr auto derived(const F& frame) {
    constexpr std::size_t tensor =
        layout<Net>.layers[step<Id>.member].first_tensor + MapAt<Id>::state.size() - FromEnd;
    return ops::matrix(F::read_only(frame.weights.template at<tensor>()),
                       rows<Spans::one_row>(frame), Columns<Spans::one_row>{});
  }

  template <std::size_t Id, std::size_t... K>
  static TAUTNN_INLINE constexpr auto formula(const F& frame, std::index_sequence<K...>) {
    if constexpr (step<Id>.map_in_inference) {
      return MapAt<Id>::as_map(operand<Id, K>(frame)..., derived<Id, 2>(frame),
                               derived<Id, 1>(frame));
    } else {
      return ops::map(MapValue<MapAt<Id>>{}, operand<Id, K>(frame)...);
    }
  }

  /// `e` times each term's share of a mean, if the root takes one.
  static TAUTNN_INLINE constexpr auto weighed([[maybe_unused]] const F& frame, auto e) {
    if constexpr (IsBuiltIn<MapAt<root>> && requires { requires MapAt<root>::averages; }) {
      const std::size_t terms =
          domain.result == Spans::one_column ? width : width * rows<Spans::all>(frame);
      return e * (1 / static_cast<T>(terms));
    } else {
      return e;
    }
  }

  /// Stores a formula over all rows and columns, summed along what the destination lacks.
  template <Spans Part, class Engine>
  static constexpr void store(auto target, auto e) {
    constexpr ops::Primitives<Engine> primitives{};
    if constexpr (Part == Spans::all) primitives.assign(target, e);
    if constexpr (Part == Spans::one_row) primitives.column_sums(target, e);
    if constexpr (Part == Spans::one_column) primitives.row_sums(target, e);
    if constexpr (Part == Spans::one_element) primitives.total(target, e);
  }

  /// The gradient of operand `K` of step `Id`, as a formula.
  template <std::size_t Id, std::size_t K, std::size_t... Each>
  static TAUTNN_INLINE constexpr auto chained(const F& frame, auto gradient,
                                              std::index_sequence<Each...> all) {
    constexpr MapGradient<MapAt<Id>, K> slope;
    if constexpr (step<Id>.map.linear) {
      return ops::map(slope, gradient, (static_cast<void>(Each), 0)...);
    } else if constexpr (!step<Id>.map.has_slope_from_output) {
      return ops::map(slope, gradient, operand<Id, Each>(frame)...);
    } else if constexpr (Id == root) {
      return ops::map(slope, gradient,
                      Root::read(frame, rows<Spans::all>(frame), Columns<Spans::all>{}));
    } else {
      return ops::map(slope, gradient, formula<Id>(frame, all));
    }
  }

  template <class Engine, std::size_t Id, std::size_t K = 0>
  static TAUTNN_INLINE constexpr void propagate([[maybe_unused]] const F& frame,
                                                [[maybe_unused]] auto gradient) {
    if constexpr (passes_gradient(plan<Net>.steps.data(), &schedule<Net, Mode>.nodes[0], Id, K)) {
      constexpr std::size_t value = node<Id>.operands[K];
      constexpr Spans part = step<Id>.map.operands[K];
      auto share = chained<Id, K>(frame, gradient, OperandsOf<Id>{});
      if constexpr (node<value>.task == Task) {
        propagate<Engine, value>(frame, share);
      } else {
        store<part, Engine>(
            Stored<Net, Mode, value>::template gradient<node<Id>.adds_to_operand[K]>(
                frame, rows<part>(frame), Columns<part>{}),
            share);
      }
    }
    if constexpr (K + 1 < step<Id>.operand_count) propagate<Engine, Id, K + 1>(frame, gradient);
  }

 public:
  /// A Destination's `finish`, which applies the maps to what the op would have stored.
  static TAUTNN_INLINE constexpr auto finish(const F& frame) {
    return ops::Within<decltype(formula<root>(frame, OperandsOf<root>{}))>{
        formula<root>(frame, OperandsOf<root>{})};
  }

  template <class Engine>
  static TAUTNN_INLINE constexpr void forward(const F& frame) {
    constexpr Spans part = domain.result;
    store<part, Engine>(ops::matrix(Root::address(frame), rows<part>(frame), Columns<part>{}),
                        weighed(frame, formula<root>(frame, OperandsOf<root>{})));
  }

  template <class Engine>
  static TAUTNN_INLINE constexpr void backward(const F& frame) {
    constexpr Spans part = domain.result;
    propagate<Engine, root>(
        frame,
        weighed(frame, ops::node(Root::read_gradient(frame, rows<part>(frame), Columns<part>{}))));
  }
};

}  // namespace tautnn::detail
