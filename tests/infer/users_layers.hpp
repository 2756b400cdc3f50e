// Users' layers that read what they write, or use names that our own layers use. Every back end
// runs these.
#pragma once

#include <doctest/doctest.h>

#include <array>
#include <cstddef>

#include "tautnn/batch/training.hpp"
#include "tautnn/core.hpp"
#include "testing/misuse.hpp"

namespace users_layers {

using namespace tautnn;

/// y = x W + (a column of x for each of y), where that waits in the destination itself.
template <std::size_t In, std::size_t Out>
struct Accumulate : Layer<Accumulate<In, Out>> {
  using Input = Shape<In>;
  template <class>
  using OutputOf = Shape<Out>;
  static constexpr std::array state{State{"weight", {In, Out}, Init::constant(1.0 / 1024)}};

  static constexpr void forward(auto pass, auto x, auto y, auto weight) {
    pass.assign(y, ops::columns<0, Out>(x));
    pass.assign(y, matmul(x, weight) + y);
  }
};

struct SameRow {
  TAUTNN_FN auto operator()(std::size_t row, std::size_t, auto source) const { return source(row); }
};

/// y = 3x, the same way through a gather.
struct Triple : Layer<Triple> {
  static constexpr void forward(auto pass, auto x, auto y) {
    pass.assign(y, 2 * x);
    pass.assign(y, gather(SameRow{}, x) + y);
  }
};

/// Multiplies by one parameter, with members that mean something only in our own layers.
struct Namesake : Layer<Namesake> {
  static constexpr std::array state{State{"gain", {1}, Init::constant(2)},
                                    State{"spare", {1}, Init::constant(10), Role::buffer}};
  static constexpr bool inverse = true, only_moves = true;
  static constexpr int spread = 1, index_limit = 1;
  template <class>
  static constexpr bool fits = false;
  static constexpr double value(double x) { return x; }
  static constexpr double slope_from_output(double y) { return y; }

  static constexpr void forward(auto pass, auto x, auto y, auto gain, auto) {
    pass.assign(y, x * gain);
  }
  static constexpr void backward(auto pass, auto x, auto y, auto gain, auto) {
    pass.column_sums(gain.grad(), y.grad() * x);
    pass.assign(x.grad(), y.grad() * gain);
  }
};

/// Its options have the names of our own losses' constants.
struct Shifted {
  double name = 0, targets = 0, predictions = 0;

  template <class V>
  TAUTNN_FN V value(V p, V target) const {
    return math::square(p - target - math::constant<V>(targets));
  }
  template <class V>
  TAUTNN_FN V slope(V p, V target) const {
    return V(2) * (p - target - math::constant<V>(targets));
  }
};

/// Layers whose mistake only run time can see.
template <int Mistake>
struct Wrong : Layer<Wrong<Mistake>> {
  using Input = Shape<2, 2>;
  static constexpr std::array state{State{"table", {2, 2}, Init::constant(1)}};

  static constexpr void forward(auto pass, auto x, auto y, auto table) {
    pass.assign(y, x);
    if constexpr (Mistake == 0) pass.assign(y, x * table);
    if constexpr (Mistake == 1) pass.assign(y, matmul(y, table));
    if constexpr (Mistake == 2) pass.assign(y, y - ops::columns<0, 1>(y));
    if constexpr (Mistake == 3) pass.assign(y, gather(SameRow{}, y));
    if constexpr (Mistake == 4) pass.assign(y, matmul(table, table));
    if constexpr (Mistake == 5) pass.assign(y, ops::rows(x, 1, x.rows));
    if constexpr (Mistake == 6) pass.assign(y, ops::rows(table, 2, ops::Index<1>{}));
    if constexpr (Mistake == 7) pass.assign(y, ops::columns(x, 2, ops::Index<1>{}));
    // No mistake: the columns lie between each other, but are apart.
    pass.assign(ops::columns<1, 1>(y), ops::columns<0, 1>(y));
  }
};

template <std::size_t In, std::size_t Out, class Backend>
void check_accumulation() {
  const Model<Sequential<Accumulate<In, Out>>, float, Backend> model;
  const Tensor<> y = model(xt::ones<float>({std::size_t{3}, In}));
  CHECK(xt::amin(y)() == 1 + In / 1024.0F);
  CHECK(xt::amax(y)() == 1 + In / 1024.0F);
}

template <int Mistake, class Backend>
void check_refused(const char* message) {
  const Model<Sequential<Wrong<Mistake>>, float, Backend> model;
  testing::check_misuse([&] { model(xt::ones<float>({3, 2, 2})); }, message);
}

template <class Backend>
void check_all() {
  SUBCASE("a product may be added to what its destination holds") {
    check_accumulation<8, 8, Backend>();
    check_accumulation<64, 1, Backend>();
    check_accumulation<512, 512, Backend>();
    CHECK(Model<Sequential<Shape<2>, Triple>, float, Backend>{}(Tensor<>{{1, 2}}) ==
          Tensor<>{{3, 6}});
  }
  SUBCASE("other reads of the destination, and rows that do not follow the batch, are refused") {
    check_refused<0, Backend>("a matrix of [2, 2] where it needs [6, 2]");
    check_refused<1, Backend>("other elements of its destination");
    check_refused<2, Backend>("other elements of its destination");
    check_refused<3, Backend>("other elements of its destination");
    check_refused<4, Backend>("a matrix of [6, 2] where it needs [2, 2]");
  }
  SUBCASE("so is a slice that leaves its matrix") {
    check_refused<5, Backend>("slices 6 from 1 on, but there are only 6");
    check_refused<6, Backend>("slices 1 from 2 on, but there are only 2");
    check_refused<7, Backend>("slices 1 from 2 on, but there are only 2");
  }
  SUBCASE("only documented names have a meaning") {
    Model<Sequential<Linear<1, 2, NoBias>, Namesake>, float, Backend> model;
    model.set("0.weight", {1, 1});
    Trainer trainer{model, SGD{}};
    const auto loss =
        LossFunction<Shifted>{}(trainer.forward(Tensor<>{{6}}), Tensor<>{{1, 1}}, {.targets = 1});
    loss.backward();
    CHECK(loss.item() == 100);
    CHECK(trainer.grad("1.gain")(0) == 2 * 10 * 6);
  }
}

}  // namespace users_layers
