// How a layer declares its tensors and its scratch memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "tautnn/math/random.hpp"

namespace tautnn {

/// How a tensor's start values are drawn.
struct Init {
  enum class Kind : std::uint8_t { constant, uniform, normal, unfitted };
  Kind kind = Kind::constant;
  double scale = 0;

  static constexpr Init constant(double value) { return {Kind::constant, value}; }
  /// Uniform between -bound and bound.
  static constexpr Init uniform(double bound) { return {Kind::uniform, bound}; }
  static constexpr Init normal(double deviation) { return {Kind::normal, deviation}; }
  /// NaN, until the tensor is fitted to data or loaded.
  static constexpr Init unfitted() { return {Kind::unfitted}; }

  TAUTNN_INLINE constexpr double draw(Random random, std::size_t position) const {
    if (kind == Kind::uniform) return random.symmetric(position, scale);
    if (kind == Kind::normal) return random.normal(position, scale);
    return kind == Kind::unfitted ? math::not_a_number<double> : scale;
  }
};

namespace detail {

/// A layer's option that gives its weight's Init, from the fan-in and fan-out.
template <class Option>
concept Initialisation = requires { Option::weight(1, 1); };

}  // namespace detail

/// What a tensor is for. A model stores its tensors in this order.
enum class Role : std::uint8_t {
  /// Optimized and saved.
  parameter,
  /// Written by the forward pass in training, committed by `step()`, and saved.
  statistic,
  /// A statistic that is one integer, stored as its quotient and remainder by `counter_base`.
  counter,
  /// Saved, and never changed by training.
  buffer,
  /// Computed from the others by the layer's `derive`, and not saved.
  derived,
};

/// The largest power of two up to which a float counts exactly.
inline constexpr std::int64_t counter_base = std::int64_t{1} << 24;

/// The order in memory that a layer wants a sample of several axes in. The engine converts.
enum class Order : std::uint8_t {
  /// PyTorch's. The layer sees a row for each run of the last axis.
  plain,
  /// The first axis moved last. The layer sees a row for each position, and a column per channel.
  channels_last,
  /// Whichever it comes in: the layer treats all elements alike.
  any,
};

/// When a layer changes no value, and the engine may skip it.
enum class Idle : std::uint8_t { never, in_inference, in_streams, always };

/// Up to four sizes: `{Out, In}`.
struct Sizes {
  std::array<std::size_t, 4> extents{};
  std::size_t rank = 0;

  constexpr Sizes() = default;
  constexpr Sizes(std::initializer_list<std::size_t> sizes) {
    for (const std::size_t size : sizes) extents.at(rank++) = size;
  }
  TAUTNN_INLINE constexpr const std::size_t* begin() const { return extents.data(); }
  TAUTNN_INLINE constexpr const std::size_t* end() const { return extents.data() + rank; }
};

/// One tensor of a layer. `name` and `shape` are those of PyTorch's `state_dict`.
struct State {
  const char* name = "";
  Sizes shape{};
  Init init{};
  Role role = Role::parameter;
  /// Stores PyTorch's [out, in, kernel...] as [kernel..., in, out].
  bool transposed = false;
  /// Refuses values below zero, as a variance must.
  bool never_negative = false;

  TAUTNN_INLINE constexpr std::size_t size() const {
    std::size_t product = role == Role::counter ? 2 : 1;
    for (const std::size_t extent : shape) product *= extent;
    return product;
  }

  /// The layer sees the tensor as a matrix with this many columns.
  TAUTNN_INLINE constexpr std::size_t columns() const {
    return shape.rank == 0 ? size() : shape.extents[transposed ? 0 : shape.rank - 1];
  }

  /// Where element `position`, counted in PyTorch's order, is stored.
  TAUTNN_INLINE constexpr std::size_t stored_at(std::size_t position) const {
    if (!transposed) return position;
    const std::size_t out = shape.extents[0], in = shape.extents[1], taps = size() / out / in;
    return (position % taps * in + position / taps % in) * out + position / taps / in;
  }

  /// The inverse of `stored_at`.
  TAUTNN_INLINE constexpr std::size_t position_of(std::size_t index) const {
    if (!transposed) return index;
    const std::size_t out = shape.extents[0], in = shape.extents[1], taps = size() / out / in;
    return (index % out * in + index / out % in) * taps + index / out / in;
  }
};

/// A scratch matrix of `Columns` columns, with a row for each row of the layer's input.
template <std::size_t Columns>
struct PerRow {
  static constexpr std::size_t per_row = Columns, per_sample = 0, per_batch = 0;
};

/// A scratch matrix with `Rows` rows for each sample, or for each step of a time series.
template <std::size_t Rows, std::size_t Columns>
struct PerSample {
  static constexpr std::size_t per_row = 0, per_sample = Rows * Columns, per_batch = 0;
};

/// A scratch matrix of one row and `Columns` columns.
template <std::size_t Columns>
struct PerBatch {
  static constexpr std::size_t per_row = 0, per_sample = 0, per_batch = Columns;
};

/// A list of `PerRow`, `PerSample` and `PerBatch` matrices.
template <class... Matrices>
struct Scratch {
  /// The elements for one sample, of which the layer sees `Rows` rows.
  template <std::size_t Rows>
  static constexpr std::size_t per_sample =
      ((Matrices::per_row * Rows + Matrices::per_sample) + ... + 0);
  static constexpr std::size_t per_batch = (Matrices::per_batch + ... + 0);
};

}  // namespace tautnn
