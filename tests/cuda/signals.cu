#include "cuda/against_cpu.hpp"
#include "signals/suite.hpp"

namespace signals {

TEST_CASE_TEMPLATE_INVOKE(signal_suite, On<Cuda, float>);

TEST_CASE("an Embedding checks the indices of a data set on the device") {
  Model<Tokens, float, Cuda> model;
  BasicDataset<float, 3> data;
  data.x = batch<float>({0, 6, 1, 2, 5, 3}, TimeSeries<1>{});
  data.y = Tensor<>({3, 2}, 0.F);
  check_close("outputs", model((*DeviceLoader{data, {.batch_size = 3}}.begin()).x),
              numbers(model(data.x)));
  data.x(2, 0, 0) = 7;
  DeviceLoader loader{data, {.batch_size = 3}};
  check_error([&] { model((*loader.begin()).x); }, {"Embedding", "input 4", "from 0 to 6"});
}

}  // namespace signals
