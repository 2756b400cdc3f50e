// The element-wise part of a stream's kernel: a list of terms, each made from earlier ones.
//
// It runs on a block, where a register holds steps of one channel, and on a single step, where it
// holds channels. Both take the same operations in the same order, so they round alike.
#pragma once

#include <cstddef>
#include <utility>

#include "tautnn/engines/kernels/registers.hpp"

namespace tautnn::kernels::inline TAUTNN_TARGET::blocks {

/// The most lanes of any register. Memory is laid out for it, whatever the optimization level.
inline constexpr std::size_t most_lanes = native_lanes<float>;

/// A value of a block has a row of this many steps for each channel.
inline constexpr std::size_t most_steps = 4 * most_lanes;

template <class T>
using Vector = VectorFor<T, true, Index<most_lanes>>;

/// The register for `Channels` of a single step.
template <class T, std::size_t Channels>
using StepVector =
    VectorFor<T, true,
              Index<TAUTNN_WIDTHS_ROUND_ALIKE ? (Channels > 1 ? Channels : 2) : most_lanes>>;

/// What a term is told at run time, so that layers of one kind share their code.
template <class T>
struct Argument {
  std::size_t offset = 0;
  T number = 0;
};

/// `Registers` registers of one channel of a block, from step `first` on.
template <class T, std::size_t Registers>
struct AlongSteps {
  using V = Vector<T>;
  static constexpr std::size_t registers = Registers;
  const T* weights;
  T* memory;
  std::size_t channel, first;

  TAUTNN_INLINE T* address(std::size_t offset, std::size_t r) const {
    return memory + (offset + channel * most_steps + first) + r * lane_count<V>;
  }
  TAUTNN_INLINE V for_all_channels(std::size_t offset, std::size_t r) const {
    return load<V>(memory + (offset + first) + r * lane_count<V>);
  }
  TAUTNN_INLINE V for_all_steps(const T* row) const { return V(row[channel]); }
};

/// `Count` channels of a single step, from `channel` on. Its values fill whole registers.
template <class Register, std::size_t Count>
struct AlongChannels {
  using V = Register;
  using T = math::Scalar<V>;
  static constexpr std::size_t registers = 1;
  const T* weights;
  T* memory;
  std::size_t channel;

  TAUTNN_INLINE T* address(std::size_t offset, std::size_t) const {
    return memory + (offset + channel);
  }
  TAUTNN_INLINE V for_all_channels(std::size_t offset, std::size_t) const {
    return V(memory[offset]);
  }
  TAUTNN_INLINE V for_all_steps(const T* row) const {
    return load<V>(row + channel, Index<Count>{});
  }
};

// Each term gives register `r` of its value at a place, from its argument and the terms before it.

/// The sums of the kernel's filter, which are already there.
struct Sums {
  static TAUTNN_INLINE auto at(const auto&, const auto&, const auto& terms, std::size_t r) {
    return terms[0][r];
  }
};

/// A stored value. Without `PerChannel` it has one channel, which serves all.
template <bool PerChannel>
struct Signal {
  template <class Place>
  static TAUTNN_INLINE auto at(const Place& place, const auto& argument, const auto&,
                               std::size_t r) {
    if constexpr (PerChannel)
      return load<typename Place::V>(place.address(argument.offset, r));
    else
      return place.for_all_channels(argument.offset, r);
  }
};

/// A tensor, or without `IsWeight` something computed from tensors alone.
template <bool PerChannel, bool IsWeight>
struct Coefficient {
  template <class Place>
  static TAUTNN_INLINE auto at(const Place& place, const auto& argument, const auto&, std::size_t) {
    const auto* const row = (IsWeight ? place.weights : place.memory) + argument.offset;
    if constexpr (PerChannel)
      return place.for_all_steps(row);
    else
      return typename Place::V(*row);
  }
};

struct PlainNumber {
  template <class Place>
  static TAUTNN_INLINE auto at(const Place&, const auto& argument, const auto&, std::size_t) {
    // Or -ffast-math could fold it into an inlined step alone.
    return pinned(typename Place::V(argument.number));
  }
};

template <class Function, std::size_t... Operands>
struct Apply {
  static TAUTNN_INLINE auto at(const auto&, const auto&, const auto& terms, std::size_t r) {
    // Or a compiler could merge it with the next term in a block, and not in a single step.
    return pinned(Function{}(terms[Operands][r]...));
  }
};

template <std::size_t Term>
struct Store {
  static TAUTNN_INLINE auto at(const auto& place, const auto& argument, const auto& terms,
                               std::size_t r) {
    store_to(place.address(argument.offset, r), terms[Term][r]);
    return terms[Term][r];
  }
};

template <class... Terms>
struct Formula {
  static constexpr std::size_t size = sizeof...(Terms);

  template <class Place, class T>
  static TAUTNN_INLINE void run(Place place, const Argument<T>* arguments,
                                const typename Place::V* sums) {
    run(place, arguments, sums, std::index_sequence_for<Terms...>{});
  }

 private:
  template <class Place, class T, std::size_t... I>
  static TAUTNN_INLINE void run(Place place, const Argument<T>* arguments,
                                const typename Place::V* sums, std::index_sequence<I...>) {
    typename Place::V terms[size][Place::registers];
    TAUTNN_UNROLL_LOOP
    for (std::size_t r = 0; r < Place::registers; ++r) terms[0][r] = sums[r];
    (compute<Terms>(place, arguments[I], terms, terms[I]), ...);
  }

  /// The registers of one term side by side, since they do not wait for each other.
  template <class Term, class Place, class T>
  static TAUTNN_INLINE void compute(Place place, Argument<T> argument, const auto& terms,
                                    typename Place::V* result) {
    TAUTNN_UNROLL_LOOP
    for (std::size_t r = 0; r < Place::registers; ++r)
      result[r] = Term::at(place, argument, terms, r);
  }
};

}  // namespace tautnn::kernels::inline TAUTNN_TARGET::blocks
