// A hand-written training step: preallocated, without an input gradient, and with subnormals
// flushed.
#include "eigen_weights.hpp"
#include "tautnn/support/subnormals.hpp"

namespace dense {
namespace {

using Eigen::MatrixXf;

struct Parameter {
  MatrixXf value, gradient, mean, mean_square;

  explicit Parameter(const MatrixXf& start)
      : value(start), gradient(0 * start), mean(gradient), mean_square(gradient) {}

  void adam(float size, float epsilon) {
    mean = 0.9F * mean + 0.1F * gradient;
    mean_square = 0.999F * mean_square + 0.001F * gradient.cwiseAbs2();
    value.array() -= size * mean.array() / (mean_square.array().sqrt() + epsilon);
  }
};

/// A sample is a column. Views of fixed sizes let Eigen unroll small work.
template <class W, unsigned Layer>
struct TrainedDense {
  static constexpr int in = W::sizes[Layer], out = W::sizes[Layer + 1], rows = W::rows;

  Parameter weight{eigen_weight<W, Layer>()}, bias{eigen_bias<W, Layer>()};
  MatrixXf output{out, rows}, output_gradient{out, rows};

  template <int R, int C>
  static auto fixed(MatrixXf& matrix) {
    return Eigen::Matrix<float, R, C>::MapAligned(matrix.data());
  }

  void forward(MatrixXf& x) {
    auto y = fixed<out, rows>(output);
    y.noalias() = fixed<out, in>(weight.value) * fixed<in, rows>(x);
    if constexpr (Layer == 2)
      y.colwise() += fixed<out, 1>(bias.value);
    else
      y = (y.colwise() + fixed<out, 1>(bias.value)).cwiseMax(0.0F);
  }

  void backward(MatrixXf& x, MatrixXf* x_gradient) {
    const auto dy = fixed<out, rows>(output_gradient);
    fixed<out, in>(weight.gradient).noalias() = dy * fixed<in, rows>(x).transpose();
    fixed<out, 1>(bias.gradient) = dy.rowwise().sum();
    if constexpr (Layer > 0) {
      fixed<in, rows>(*x_gradient).noalias() = fixed<out, in>(weight.value).transpose() * dy;
      float* const dx = x_gradient->data();
      const float* const active = x.data();
      for (int i = 0; i < in * rows; ++i) dx[i] = active[i] > 0 ? dx[i] : 0;
    }
  }
};

template <class W>
struct Learner {
  TrainedDense<W, 0> first;
  TrainedDense<W, 1> second;
  TrainedDense<W, 2> third;
  MatrixXf x = MatrixXf::Map(W::inputs().data(), W::sizes[0], W::rows);
  MatrixXf y = MatrixXf::Map(W::targets().data(), W::sizes[3], W::rows);
  float decay = 1, square_decay = 1;
  tautnn::detail::FlushSubnormals flush;

  float step() {
    first.forward(x);
    second.forward(first.output);
    third.forward(second.output);
    const float share = 1 / static_cast<float>(y.size());
    const float loss = (third.output - y).squaredNorm() * share;
    third.output_gradient = 2 * share * (third.output - y);
    third.backward(second.output, &second.output_gradient);
    second.backward(first.output, &first.output_gradient);
    first.backward(x, nullptr);

    decay *= 0.9F;
    square_decay *= 0.999F;
    const float root = std::sqrt(1 - square_decay);
    for (Parameter* each :
         {&first.weight, &first.bias, &second.weight, &second.bias, &third.weight, &third.bias}) {
      each->adam(1e-3F * root / (1 - decay), 1e-8F * root);
    }
    return loss;
  }
};

}  // namespace

void add_eigen_training() {
  for_each_training_work([]<class W>(W) { add_training<W, Learner<W>>("Eigen"); });
}

}  // namespace dense
