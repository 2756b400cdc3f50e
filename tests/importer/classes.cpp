// Imported classes, with weights from their safetensors files.
#include "cell_dynamo.hpp"
#include "cell_script.hpp"
#include "channels_last.hpp"
#include "classifier.hpp"
#include "cnn_dynamo.hpp"
#include "importer/results.hpp"
#include "moves.hpp"
#include "pedal_dynamo.hpp"
#include "pedal_script.hpp"
#include "policy_script.hpp"
#include "recurrent_dynamo.hpp"
#include "recurrent_script.hpp"
#include "tautnn/tautnn.hpp"
#include "tcn_dynamo.hpp"
#include "transformer_dynamo.hpp"
#include "transformer_script.hpp"
#include "unet_dynamo.hpp"
#include "unet_script.hpp"
#include "windows.hpp"

using namespace tautnn;
using testing::check_sample;
using testing::check_stream;

namespace {

template <class Net>
Model<Net> loaded(const std::string& name) {
  Model<Net> model;
  load(model, IMPORTED_DIR "/" + name + ".safetensors");
  return model;
}

}  // namespace

TEST_CASE("models of PyTorch's TorchScript exporter give its results") {
  check_sample(loaded<policy_script::Network>("policy_script"), "policy");
  check_sample(loaded<unet_script::Network>("unet_script"), "unet");
  check_sample(loaded<recurrent_script::Network>("recurrent_script"), "recurrent");
  check_sample(loaded<transformer_script::Network>("transformer_script"), "transformer");
  check_sample(loaded<cell_script::Network>("cell_script"), "cell");
  check_stream(loaded<pedal_script::Network>("pedal_script"), "pedal");
}

TEST_CASE("models of PyTorch's dynamo exporter give its results") {
  check_sample(loaded<cnn_dynamo::Network>("cnn_dynamo"), "cnn");
  check_sample(loaded<unet_dynamo::Network>("unet_dynamo"), "unet");
  check_sample(loaded<recurrent_dynamo::Network>("recurrent_dynamo"), "recurrent");
  check_sample(loaded<transformer_dynamo::Network>("transformer_dynamo"), "transformer");
  check_sample(loaded<cell_dynamo::Network>("cell_dynamo"), "cell");
  check_stream(loaded<tcn_dynamo::Network>("tcn_dynamo"), "tcn");
  check_stream(loaded<pedal_dynamo::Network>("pedal_dynamo"), "pedal");
}

TEST_CASE("a scikit-learn pipeline gives its label and probabilities") {
  check_sample(loaded<classifier::Network>("classifier"), "classifier");
}

TEST_CASE("a channels-last model takes its input in that order") {
  check_sample(loaded<channels_last::Network>("channels_last"), "channels_last");
}

TEST_CASE("float TFLite models give TensorFlow Lite's results") {
  check_sample(loaded<windows::Network>("windows"), "windows", "tflite");
  check_sample(loaded<moves::Network>("moves"), "moves", "tflite");
}

TEST_CASE("an imported model can be fine-tuned") {
  auto model = loaded<policy_script::Network>("policy_script");
  xt::xtensor<float, 3> history({2, 4, 6});
  for (std::size_t i = 0; i < history.size(); ++i) history.flat(i) = static_cast<float>(i % 7) / 7;
  const xt::xtensor<float, 2> command{{1, 0, -1}, {-1, 0.5, 0}}, wanted{{1}, {-1}};

  Trainer trainer{model, Adam{.lr = 0.01}};
  std::vector<double> losses;
  for (int step = 0; step < 100; ++step) {
    auto [action, spread, value] = trainer.forward(history, command);
    auto loss = mse_loss(value, wanted);
    losses.push_back(loss.item());
    loss.backward();
    trainer.step();
  }
  CHECK(losses.back() < 0.01 * losses.front());
}
