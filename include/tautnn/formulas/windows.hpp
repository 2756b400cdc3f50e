// The windows of a convolution as a factor of a product. They are never stored as a whole.
//
//     matmul(windows<Groups>(geometry, x), weight)          the convolution
//     matmul(transpose(windows<Groups>(geometry, x)), dy)   the gradient of its weight
//
// A row of the factor is one window: the channels of a group under the first tap, then under the
// second, and so on. Each group of the other factor's columns meets its own group of channels.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/destination.hpp"

namespace tautnn::ops {

// A geometry says which row of the input lies under each tap of each window. It gives:
//
//     taps                       how many a window has
//     pointwise                  whether each row is its own window
//     windows_on(rows)           the number of windows on so many rows of input
//     (window, tap, x, past)     the function of a gather: that row, or zeros
//
// For kernels it also cuts the windows into runs, whose taps lie on a few lines of the input:
//
//     Across                     how the taps of one line slide along it; see detail::Axis
//     line(window, k, x, past)   where the k-th line of that window starts, or null for padding
//     place(window)              the window's number along its lines
//     run(window)                how many windows from this one on share those lines

/// `past` holds what came before the input, if the geometry has a use for that.
template <class G, std::size_t Groups, class M, class Past, bool Transposed = false>
struct Windowed {
  using Geometry = G;
  static constexpr bool transposed = Transposed;
  /// The elements from one row of the input to the next, and those that belong to one group.
  static constexpr std::size_t groups = Groups, channels = M::Columns::value,
                               depth = channels / Groups;
  static_assert(M::contiguous && Past::contiguous);

  G geometry;
  M matrix;
  Past past;

  TAUTNN_FN auto count() const { return geometry.windows_on(matrix.rows); }

  TAUTNN_FN auto rows() const {
    if constexpr (Transposed)
      return Index<G::taps * depth>{};
    else
      return count();
  }
  TAUTNN_FN auto columns() const {
    if constexpr (Transposed)
      return count();
    else
      return Index<G::taps * depth>{};
  }
};

/// Whether the windows of matrix `M` are just that matrix. Those of one image stay windows, since
/// their kernel can work in place.
template <class G, std::size_t Groups, class M>
inline constexpr bool are_plain_rows =
    G::pointwise && Groups == 1 && (!Fixed<typename M::Rows> || is_one<typename M::Rows>);

template <std::size_t Groups, class G, class M, class Past>
TAUTNN_FN auto windows([[maybe_unused]] G geometry, const M& x, [[maybe_unused]] const Past& past) {
  if constexpr (are_plain_rows<G, Groups, M>) {
    return node(x).matrix;
  } else {
    return Windowed<G, Groups, decltype(node(x).matrix), decltype(node(past).matrix)>{
        geometry, node(x).matrix, node(past).matrix};
  }
}

template <std::size_t Groups, class G, class M>
TAUTNN_FN auto windows(G geometry, const M& x) {
  return windows<Groups>(geometry, x, x);
}

template <class G, std::size_t Groups, class M, class Past>
TAUTNN_FN Windowed<G, Groups, M, Past, true> transpose(const Windowed<G, Groups, M, Past>& w) {
  return {w.geometry, w.matrix, w.past};
}

template <class G, std::size_t Groups, class M, class Past, bool Transposed>
TAUTNN_FN auto factor(const Windowed<G, Groups, M, Past, Transposed>& already) {
  return already;
}

template <class A>
using LeftFactor = decltype(product_in(std::declval<typename A::Source>()).left);

/// An assignment whose product has windows for a factor. Every engine's `multiply` takes it.
template <class A>
concept OverWindows = requires { typename LeftFactor<A>::Geometry; };

// On a single sample, the kernels promise an order, so that the output may overlap the input. They
// go through the windows from first to last, at most `windows_at_once` at a time. If the output has
// at most `held_channels`, they read all that those windows need before they write any of them.
inline constexpr std::size_t windows_at_once = 16, held_channels = 64;
// Dense 3 x 3 and 3 x 1 windows on so many channels may go two lines at a time.
inline constexpr std::size_t least_winograd_channels = 16;

/// Reads a weight of [taps][In / Groups][Out], one element in a row, as [taps][Out / Groups][In].
template <std::size_t In, std::size_t Out, std::size_t Groups>
struct SwapChannels {
  TAUTNN_FN auto operator()(std::size_t i, std::size_t, auto weight) const {
    constexpr std::size_t depth = In / Groups, width = Out / Groups;
    const std::size_t input = i % In, output = input / depth * width + i / In % width;
    return weight((i / In / width * depth + input % depth) * Out + output);
  }
};

}  // namespace tautnn::ops
