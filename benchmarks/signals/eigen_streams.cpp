// Fixed-size Eigen, with and without lazy products: the faster counts.
#include "eigen.hpp"
#include "work.hpp"

namespace signals {
namespace {

template <class W, bool Lazy>
struct Cell {
  static constexpr int hidden = W::hidden, width = W::width;
  using Gates = Eigen::Array<float, width, 1>;
  using State = Eigen::Array<float, hidden, 1>;

  Gates weight_ih = Gates::Map(W::tensor(0).data());
  Eigen::Matrix<float, width, hidden> weight_hh =
      Eigen::Matrix<float, hidden, width>::Map(W::tensor(1).data()).transpose();
  Gates bias_ih = Gates::Map(W::tensor(2).data()), bias_hh = Gates::Map(W::tensor(3).data());
  State weight = State::Map(W::tensor(4).data()), h = State::Zero(), c = State::Zero();
  float bias = W::tensor(5)[0];

  // Eigen's tanh is a quick rational function, so the sigmoid goes through it.
  static State sigmoid(const State& x) { return (0.5F * x).tanh() * 0.5F + 0.5F; }
  static State gate(const Gates& all, int index) {
    return all.template segment<hidden>(index * hidden);
  }

  void operator()(const float* x, float* y, std::size_t count) {
    for (std::size_t t = 0; t < count; ++t) {
      const Gates input = weight_ih * x[t] + bias_ih;
      Gates past = bias_hh;
      if constexpr (Lazy)
        past.matrix() += weight_hh.lazyProduct(h.matrix());
      else
        past.matrix().noalias() += weight_hh * h.matrix();
      const Gates sum = input + past;
      if constexpr (W::lstm) {
        c = sigmoid(gate(sum, 1)) * c + sigmoid(gate(sum, 0)) * gate(sum, 2).tanh();
        h = sigmoid(gate(sum, 3)) * c.tanh();
      } else {
        const State z = sigmoid(gate(sum, 1));
        h = (1 - z) * (gate(input, 2) + sigmoid(gate(sum, 0)) * gate(past, 2)).tanh() + z * h;
      }
      y[t] = (weight * h).sum() + bias;
    }
  }
};

}  // namespace

void add_eigen_streams() {
  for_each_work([]<class W>(W) {
    add_stream<W>("Eigen", Cell<W, false>{});
    add_stream<W>("Eigen", Cell<W, true>{});
  });
}

}  // namespace signals
