// A training step through tautnn's public interface, with all its checks.
#pragma once

#include <tautnn/tautnn.hpp>

#include "tautnn_model.hpp"

namespace dense {

template <class W, class Backend>
struct TautnnLearner {
  tautnn::Model<Network<W>, float, Backend> model = make_model<W, Backend>();
  tautnn::Trainer<decltype(model), tautnn::Adam> trainer{model, tautnn::Adam{}};
  tautnn::Tensor<> x = xt::adapt(W::inputs(), std::array{W::rows, W::sizes[0]});
  tautnn::Tensor<> y = xt::adapt(W::targets(), std::array{W::rows, W::sizes[3]});

  float step() {
    const auto loss = tautnn::mse_loss(trainer.forward(x), y);
    loss.backward();
    trainer.step();
    return loss.item();
  }
};

}  // namespace dense
