// Fixed-size Eigen, in three variants: the fastest for each shape counts.
#include <memory>

#include "eigen_weights.hpp"

namespace dense {
namespace {

template <class W, unsigned Layer, int Order, bool Lazy>
struct Dense {
  static constexpr int in = W::sizes[Layer], out = W::sizes[Layer + 1];
  using Output = Eigen::Matrix<float, out, 1>;

  Eigen::Matrix<float, out, in, out == 1 ? Eigen::RowMajor : Order> weight =
      eigen_weight<W, Layer>();
  Output bias = eigen_bias<W, Layer>();

  template <class Input>
  Output operator()(const Input& x) const {
    if constexpr (Lazy) return weight.lazyProduct(x) + bias;
    Output y = bias;
    y.noalias() += weight * x;
    return y;
  }
};

template <Activation Kind, class Vector>
Vector activate(const Vector& x) {
  if constexpr (Kind == Activation::relu)
    return x.cwiseMax(0.0F);
  else if constexpr (Kind == Activation::tanh)
    return x.array().tanh();
  else if constexpr (Kind == Activation::sigmoid)
    return x.array().logistic();
  else
    return x.array().max(0.0F) + x.array().min(0.0F).exp() - 1;
}

template <class W, int Order, bool Lazy>
struct EigenNetwork {
  Dense<W, 0, Order, Lazy> first;
  Dense<W, 1, Order, Lazy> second;
  Dense<W, 2, Order, Lazy> third;

  void operator()(const float* input, float* output) const {
    const auto a = activate<W::activation>(first(Eigen::Matrix<float, W::sizes[0], 1>::Map(input)));
    const auto b = activate<W::activation>(second(a));
    Eigen::Matrix<float, W::sizes[3], 1>::Map(output) = third(b);
  }
};

template <class W, int Order, bool Lazy>
void add_variant(const char* table) {
  add_sample<W>(table, "Eigen",
                [network = std::make_shared<EigenNetwork<W, Order, Lazy>>()](
                    const float* input, float* output) { (*network)(input, output); });
}

}  // namespace

void add_eigen_samples() {
  for_each_sample_work([]<class W>(const char* table, W) {
    add_variant<W, Eigen::ColMajor, false>(table);
    add_variant<W, Eigen::ColMajor, true>(table);
    add_variant<W, Eigen::RowMajor, false>(table);
  });
}

}  // namespace dense
