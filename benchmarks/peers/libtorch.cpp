// The dense tables in LibTorch. It is a program of its own, since LibTorch brings its own BLAS, and
// prints lines for the harness's --peers.
#include <torch/torch.h>

#include <chrono>
#include <iostream>

#include "dense/shapes.hpp"

namespace {

torch::Tensor tensor(std::vector<float> values, std::size_t columns) {
  return torch::from_blob(values.data(),
                          {static_cast<long>(values.size() / columns), static_cast<long>(columns)})
      .clone();
}

/// Plain functions on tensors, which are quicker than modules.
template <class W>
struct Network {
  std::vector<torch::Tensor> parameters;

  Network() {
    for (unsigned layer = 0; layer < 3; ++layer) {
      parameters.push_back(tensor(W::weight(layer), W::sizes[layer]));
      parameters.push_back(tensor(W::bias(layer), 1).flatten().clone());
    }
  }

  torch::Tensor operator()(const torch::Tensor& x) const {
    const auto& p = parameters;
    return torch::linear(
        activate(torch::linear(activate(torch::linear(x, p[0], p[1])), p[2], p[3])), p[4], p[5]);
  }

  static torch::Tensor activate(torch::Tensor x) {
    using enum dense::Activation;
    if (W::activation == elu) return torch::elu_(x);
    return W::activation == relu ? x.relu_() : W::activation == tanh ? x.tanh_() : x.sigmoid_();
  }
};

template <class Call>
void report(const std::string& table, const std::string& row, const std::vector<float>& outputs,
            const Call& call) {
  double best = 1e18;
  for (int round = 0; round < 40; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 10; ++i) call();
    best = std::min(
        best,
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
            10);
  }
  std::cout << table << '\t' << row << "\tLibTorch\t" << best;
  for (const float output : outputs) std::cout << ' ' << output;
  std::cout << '\n';
}

}  // namespace

int main() {
  torch::set_num_threads(1);
  at::globalContext().setFlushDenormal(true);
  dense::for_each_sample_work([]<class W>(const char* table, W) {
    const c10::InferenceMode no_autograd;
    const Network<W> network;
    const torch::Tensor x = tensor(W::inputs(), W::sizes[0]), y = network(x);
    report(table, W::name(), {y.data_ptr<float>(), y.data_ptr<float>() + y.numel()},
           [&] { network(x); });
  });
  dense::for_each_training_work([]<class W>(W) {
    Network<W> network;
    for (torch::Tensor& parameter : network.parameters) parameter.requires_grad_();
    torch::optim::Adam adam{network.parameters};
    const torch::Tensor x = tensor(W::inputs(), W::sizes[0]), y = tensor(W::targets(), W::sizes[3]);
    const auto step = [&] {
      adam.zero_grad();
      const torch::Tensor loss = torch::mse_loss(network(x), y);
      loss.backward();
      adam.step();
      return loss.item<float>();
    };
    report("Training step", W::name(), {step(), step(), step(), step(), step()}, step);
  });
}
