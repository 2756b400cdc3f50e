// Networks that use every function of a forward(). tools/make_op_fixtures.py has them in PyTorch.
#pragma once

#include <tuple>

#include "tautnn/core.hpp"

namespace op_networks {

using namespace tautnn;

constexpr auto joined(auto... parts) { return cat(flatten(parts)...); }

struct Elementwise {
  using Input = Shape<3, 5>;
  Parameter<Shape<5>> row;
  Parameter<Shape<3, 1>> column;
  Parameter<Shape<1, 3, 5>> grid;
  Parameter<Shape<>> number;
  Parameter<Shape<5>> hidden;
  Buffer<Shape<5>> offset;
  PReLU<3> prelu;

  constexpr auto forward(auto x) const {
    const auto h = (x - offset) * exp(row) + grid;
    const auto g = h * column / (2 + number);
    const auto size = abs(h) + 0.5;
    return joined(1 / sqrt(size) - log(size) * sin(3 * g) + cos(20 * h),
                  erf(g) + pow(size, g) + pow(h, 2) - pow(h, 3) + pow(2, g) + pow(h, 4) * 0.1,
                  where(((h > 0) & (g <= 0.1)) | (x == 0.25), -h, g * (h != g)),
                  clamp(h, -0.5, 0.75) + clamp(g, -size * 0.1, row) + maximum(h, g) - minimum(g, 0),
                  minimum(h, h * 1) * detach(g * hidden) + h * narrow<-1, 1, 1>(h),
                  relu6(4 * h) + hardswish(3 * h) + mish(h), hardsigmoid(3 * h) + prelu(g));
  }
};

/// `p` lies in PyTorch's order, and `c` with its channels last.
struct Shapes {
  using Input = Shape<4, 3, 5>;
  Parameter<Shape<4, 1, 1>> gain;
  Parameter<Shape<1, 1, 3, 5>> token;
  Conv2d<4, 4, 1> conv;

  constexpr auto forward(auto x) const {
    const auto p = x * gain;
    const auto c = conv(p);
    const auto [filter, gate] = chunk<2, 1>(c);
    const auto [left, middle, right] = split<-1, 2, 1, 2>(p);
    return joined(
        tanh(filter) * sigmoid(gate), left * middle + right,
        slice<3, 4, 0, -3>(narrow<2, -2, 2>(c)), select<-1, 3>(flip<2>(slice<1, 1, 99, 2>(p))),
        cat<1>(token, narrow<1, 3, 1>(c), narrow<1, 0, 1>(p)),
        stack<2>(select<1, 1>(select<1, 0>(c)), select<1, 2>(select<1, -1>(p))),
        select<1, 0>(permute<0, 2, 3, 1>(c)) + select<1, 1>(reshape<-1, 5, 4>(permute<3, 2, 1>(p))),
        transpose<1, 2>(select<1, 2>(conv(permute<3, 1, 2>(reshape<5, 3, 4>(p))))),
        pad<1, 2, 2, 0, PadMode::reflect>(narrow<1, 0, 2>(c)),
        pad<2, 1, 0, 2, PadMode::replicate>(narrow<1, 0, 1>(p)),
        pad<0, 1, 1, 0, Number{-1.5}>(select<2, 0>(c)));
  }
};

struct Reductions {
  using Input = Shape<3, 2, 4>;
  Parameter<Shape<3, 2, 4>> gain;
  Parameter<Shape<5, 4>> weight;
  Parameter<Shape<4>> vector;
  Parameter<Shape<3, 2>> left;
  Conv2d<3, 3, 1> conv;

  constexpr auto forward(auto x) const {
    const auto p = x * gain;
    const auto c = conv(p);
    return joined(
        sum<-1>(p * vector), mean<1, 2>(p * p), sum<1>(c * sigmoid(mean<2, 3, keepdim>(c))),
        amax<-1>(relu(p)), amax<1, 3>(c), argmax<1>(p) + select<1, 0>(argmax<2, keepdim>(c)),
        softmax<1>(c) + log_softmax<2>(p), matmul(p, transpose<0, 1>(weight)) * mean(weight),
        matmul(p, vector), matmul(p, transpose<-1, -2>(c)),
        matmul(transpose<2, 3>(narrow<1, 0, 1>(p)), c), matmul(left, select<1, 0>(p)));
  }
};

/// What imported graphs need beside those. `c` lies with its channels last.
struct Picks {
  using Input = Shape<3, 4>;
  Parameter<Shape<3, 4>> gain;
  Conv1d<3, 2, 1> conv;

  constexpr auto forward(auto x) const {
    const auto p = x * gain;
    const auto c = conv(p);
    return joined(index_select<-1, 2, 0, 2, -3, 2>(p) * expand<-1, 5>(index_select<1, 1>(gain)),
                  index_select<1, 1, 1, 0>(c), expand<2, 3>(narrow<2, 1, 1>(c)),
                  trunc(9 * p) * p + floor(9 * x) * gain);
  }
};

struct Attention {
  using Input = Shape<5, 3>;
  Parameter<Shape<5, 8>> position;
  Parameter<Shape<2, 8>> queries;
  Linear<3, 8> embed;
  std::tuple<TransformerEncoderLayer<8, 2, 6, Dropout<0.0>>,
             TransformerEncoderLayer<8, 4, 6, GELU, NormFirst, Dropout<0.0>, Causal>>
      layers;
  MultiheadAttention<8, 2, NoBias> pool;

  constexpr auto forward(auto x) const {
    const auto h = std::get<0>(layers)(embed(x) + position);
    return pool(queries, std::get<1>(layers)(h), h);
  }
};

/// Two numbers and two indices at each step.
struct Series : Module<Series> {
  using Input = TimeSeries<4>;
  Embedding<4, 2> table;
  Linear<6, 6> head;

  constexpr auto forward(auto x) const {
    const auto [numbers, indices] = chunk<2, -1>(x);
    auto h = head(cat(numbers, reshape<4>(table(indices))));
    h -= 0.95 * delay<3>(h);
    return amax<-1>(transpose<2, 3>(reshape<2, 3>(h))) +
           sum<-1, keepdim>(table(argmax<-1>(numbers)));
  }
};

struct Pooled {
  using Input = TimeSeries<4>;
  Series series;

  constexpr auto forward(auto x) const {
    const auto h = series(x);
    return joined(sum<1>(h), mean<1>(h), amax<1>(h), argmax<1>(h), select<1, -1>(h));
  }
};

}  // namespace op_networks
