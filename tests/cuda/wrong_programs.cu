// Programs that would run wrongly on a GPU. nvcc must refuse each, even in a system header.
#include <span>
#include <tautnn/cuda.hpp>

using namespace tautnn;

template <class Net>
void train(const auto& loss) {
  Model<Net, float, Cuda> model;
  Trainer trainer{model, SGD{}};
  loss(trainer.forward(Tensor<>({1, 2})), Tensor<>({1, 2}));
}

#if defined(HOST_CODE)
// HOST_CODE: __host__ function.*HostActivation::value
struct HostActivation : Activation<HostActivation> {
  template <class V>
  static V value(V x) {
    return x * x;
  }
};

// HOST_CODE: __host__ function.*HostLoss::value
struct HostLoss {
  template <class V>
  V value(V p, V target) const {
    return p * target;
  }
};

// HOST_CODE: __host__ function.*HostLayer::forward
struct HostLayer : Layer<HostLayer> {
  static void forward(auto pass, auto x, auto y) { pass.assign(y, x + 1); }
};

void wrong() { train<Sequential<Linear<2, 2>, HostActivation>>(LossFunction<HostLoss>{}); }

__global__ void wrong(View<Sequential<Linear<2, 2>, HostLayer>> net, std::array<float, 2>* x) {
  *x = net(*x);
}

#elif defined(HOST_POINTER)
// HOST_POINTER: can hold no pointer, span or container
struct LossWithSpan {
  std::span<const float> weights;

  template <class V>
  TAUTNN_FN V value(V p, V target) const {
    return V(weights[0]) * (p - target);
  }
};

void wrong() { train<Sequential<Linear<2, 2>>>(LossFunction<LossWithSpan>{}); }
#endif
