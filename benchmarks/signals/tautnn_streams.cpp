#include <memory>
#include <tautnn/core.hpp>

#include "work.hpp"

using namespace tautnn;

void signals::add_tautnn_streams() {
  for_each_work([]<class W>(W) {
    using Cell = std::conditional_t<W::lstm, LSTM<1, W::hidden>, GRU<1, W::hidden>>;
    const auto model = std::make_shared<Model<Sequential<Cell, Linear<W::hidden, 1>>>>();
    unsigned index = 0;
    for (const char* key : {"0.weight_ih_l0", "0.weight_hh_l0", "0.bias_ih_l0", "0.bias_hh_l0",
                            "1.weight", "1.bias"}) {
      model->set(key, W::tensor(index++));
    }
    add_stream<W>("tautnn", [model, stream = Stream{*model}](const float* x, float* y,
                                                             std::size_t count) mutable {
      if (count == 1)
        *y = stream.step({*x})[0];
      else
        stream.process({x, count}, {y, count});
    });
  });
}
