// Products with windows in terms of the other primitives, for engines that have no kernel for them.
// They unfold a piece of the windows at a time, into memory of a bounded size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tautnn/formulas/primitives.hpp"
#include "tautnn/formulas/windows.hpp"
#include "tautnn/support/rounding.hpp"

namespace tautnn::ops {

/// The taps of the windows from `first` on.
template <class G>
struct TapsFrom {
  G geometry;
  std::size_t first;

  TAUTNN_FN auto operator()(std::size_t window, std::size_t tap, auto x, auto past) const {
    return geometry(first + window, tap, x, past);
  }
};

/// Each window's sum, from the products of every input with every tap.
template <class G>
struct SumTaps {
  TAUTNN_FN auto operator()(std::size_t window, std::size_t, auto products) const {
    auto sum = products.zero();
    detail::repeat<G::taps>([&](std::size_t tap) TAUTNN_LAMBDA {
      G::under(window, tap,
               [&](std::size_t row) TAUTNN_LAMBDA { sum = sum + products(row * G::taps + tap); });
    });
    return sum;
  }
};

/// A depthwise convolution's output: no channel meets another, so there is nothing to unfold.
template <class G>
struct WeighTaps {
  G geometry;

  TAUTNN_FN auto operator()(std::size_t window, std::size_t, auto x, auto past, auto weight) const {
    auto sum = x.zero();
    detail::repeat<G::taps>([&](std::size_t tap) TAUTNN_LAMBDA {
      sum = math::multiply_add(geometry(window, tap, x, past), weight(tap), sum);
    });
    return sum;
  }
};

/// The gradient of a depthwise weight from each `terms` of the windows between `first` and `end`.
template <class G>
struct CorrelateTaps {
  static constexpr std::size_t terms = 32;
  G geometry;
  std::size_t first, end;

  TAUTNN_FN auto operator()(std::size_t part, std::size_t tap, auto x, auto past, auto dy) const {
    auto sum = x.zero();
    const std::size_t start = first + part * terms,
                      stop = start + terms < end ? start + terms : end;
    for (std::size_t window = start; window < stop; ++window)
      sum = math::multiply_add(geometry(window, tap, x, past), dy(window), sum);
    return sum;
  }
};

/// Runs assignment `A` on `Engine`. `room(size)` gives memory for that many elements, which are no
/// more than `Most` unless `fewest_windows`, or one image of a transposed convolution, take more.
template <std::size_t Most, class Engine, class A, class Room>
class Unfolding {
  using Left = LeftFactor<A>;
  using G = typename Left::Geometry;
  static constexpr std::size_t out = A::Target::Columns::value, width = out / Left::groups,
                               patch = G::taps * Left::depth;
  static constexpr bool depthwise = Left::groups > 1 && Left::depth == 1 && width == 1;
  /// With fewer, fetching the weights would take longer than multiplying by them.
  static constexpr std::size_t fewest_windows = 512, piece = std::max(Most / patch, fewest_windows);

 public:
  Unfolding(const Engine& engine, const A& a, Room room) : pass_{engine}, a_(a), room_(room) {}

  void convolve() const {
    const auto product = product_in(a_.formula);
    const auto weight = node(product.right.matrix).matrix;
    const auto output = destination(a_.matrix, a_.adds);
    if constexpr (depthwise) {
      const Left& x = product.left;
      pass_.assign(output, gather(WeighTaps<G>{x.geometry}, x.matrix, x.past, weight));
    } else if constexpr (G::Across::period > 1) {
      multiply_first(output, product.left.matrix, weight);
    } else {
      const std::size_t end = a_.matrix.rows;
      for (std::size_t first = 0; first < end; first += piece) {
        const std::size_t count = std::min(+piece, end - first);
        for (std::size_t group = 0; group < Left::groups; ++group) {
          pass_.assign(part<width>(rows_from(output, first, count), group),
                       matmul(unfolded(first, count, group), part<width>(weight, group)));
        }
      }
    }
    if constexpr (!is_bare_product<typename A::Source>) pass_.engine.map(a_);
  }

  /// The weight's gradient from the windows between `begin` and `end`.
  void correlate(std::size_t begin, std::size_t end) const {
    const auto product = product_in(a_.formula);
    const auto dy = product.right.matrix;
    for (std::size_t first = begin, count = 0; first < end; first += count) {
      const auto target = destination(a_.matrix, a_.adding() || first > begin);
      if constexpr (depthwise) {
        using Correlate = CorrelateTaps<G>;
        constexpr std::size_t size = G::taps * out;
        count = std::min(detail::divide_up(Most, size) * Correlate::terms, end - first);
        const std::size_t parts = detail::divide_up(count, Correlate::terms);
        const auto sums = matrix(room_(parts * size), parts, Index<size>{});
        const Left& x = product.left;
        pass_.assign(
            reshaped<out>(sums),
            gather<G::taps>(Correlate{x.geometry, first, first + count}, x.matrix, x.past, dy));
        pass_.column_sums(reshaped<size>(target), sums);
      } else {
        count = std::min(+piece, end - first);
        for (std::size_t group = 0; group < Left::groups; ++group) {
          pass_.assign(part<width>(target, group),
                       matmul(transpose(unfolded(first, count, group)),
                              part<width>(rows_from(dy, first, count), group)));
        }
      }
    }
  }

 private:
  /// For reversed windows with a stride, most of whose taps meet nothing. A piece is whole images.
  template <class D, class X, class W>
  void multiply_first(const D& output, const X& x, const W& weight) const {
    constexpr std::size_t size = G::taps * width,
                          most_images = detail::divide_up(std::max(Most / size, +fewest_windows),
                                                          G::positions);
    const std::size_t end = x.rows / G::positions;
    for (std::size_t first = 0; first < end; first += most_images) {
      const std::size_t images = std::min(most_images, end - first), rows = images * G::positions;
      const auto products = matrix(room_(rows * size), rows, Index<size>{});
      for (std::size_t group = 0; group < Left::groups; ++group) {
        for (std::size_t tap = 0; tap < G::taps; ++tap) {
          pass_.assign(
              columns_from(products, tap * width, Index<width>{}),
              matmul(
                  part<Left::depth>(rows_from(x, first * G::positions, rows), group),
                  part<width>(rows_from(weight, tap * Left::depth, Index<Left::depth>{}), group)));
        }
        pass_.assign(part<width>(rows_from(output, first * G::count, images * G::count), group),
                     gather(SumTaps<G>{}, reshaped<width>(products)));
      }
    }
  }

  template <std::size_t Width, class M>
  static auto part(const M& m, [[maybe_unused]] std::size_t group) {
    if constexpr (Left::groups == 1)
      return m;
    else
      return columns_from(m, group * Width, Index<Width>{});
  }

  auto unfolded(std::size_t first, std::size_t count, std::size_t group) const {
    const Left x = product_in(a_.formula).left;
    const auto patches = matrix(room_(count * patch), count, Index<patch>{});
    pass_.assign(reshaped<Left::depth>(patches),
                 gather<G::taps>(TapsFrom<G>{x.geometry, first}, part<Left::depth>(x.matrix, group),
                                 part<Left::depth>(x.past, group)));
    return patches;
  }

  Primitives<Engine> pass_;
  A a_;
  Room room_;
};

template <std::size_t Most, class Engine, class A, class Room>
Unfolding<Most, Engine, A, Room> unfolding(const Engine& engine, const A& a, Room room) {
  return {engine, a, room};
}

}  // namespace tautnn::ops
