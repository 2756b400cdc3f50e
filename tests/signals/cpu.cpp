// The suite on the Cpu, and the tests that can share its compiled networks.
#include "io/files.hpp"
#include "signals/suite.hpp"
#include "tautnn/fit/fit.hpp"

namespace signals {

TEST_CASE_TEMPLATE_INVOKE(signal_suite, On<Cpu, float>);

namespace {

template <class Net>
Model<Net> from_pytorch(const std::string& name) {
  Model<Net> model;
  tautnn::load(model, TAUTNN_SOURCE_DIR "/tests/signals/fixtures/" + name + ".safetensors");
  return model;
}

template <class Net>
void check_file(const std::string& name) {
  const Fixture torch = read_case(name);
  const auto model = from_pytorch<Net>(name);
  check_close(name, model(batch<float>(torch.at("x"), input_shape<Net>)), torch.at("inference"));

  const OutputFolder out;
  save(model, out.file);
  Model<Net> again;
  tautnn::load(again, out.file);
  CHECK(same_bits(model, again));
}

template <class Net>
void check_samples(const std::string& name) {
  const Fixture torch = read_case(name);
  layer_checks::check_single_samples(from_pytorch<Net>(name), torch.at("x"), torch.at("inference"));
}

}  // namespace

TEST_CASE("PyTorch's files have the same keys and layouts") {
  check_file<Series>("series");
  check_file<Signal>("signal");
  check_file<Image>("image");
}

TEST_CASE("single images and signals") {
  check_samples<Signal>("signal");
  check_samples<Image>("image");
}

TEST_CASE("more sequences than inference takes at a time") {
  const Fixture torch = read_case("series");
  Numbers x, expected;
  for (int copy = 0; copy < 100; ++copy) {
    x.insert(x.end(), torch.at("x").begin(), torch.at("x").end());
    expected.insert(expected.end(), torch.at("inference").begin(), torch.at("inference").end());
  }
  check_close("inference", from_pytorch<Series>("series")(batch<float>(x, Shape<11, 2>{})),
              expected);
}

TEST_CASE("fit takes sequences as inputs and targets") {
  const Fixture torch = read_case("series");
  const BasicDataset<float, 3, 3> data{batch<float>(torch.at("x"), input_shape<Series>),
                                       batch<float>(torch.at("y"), output_shape<Series>)};
  auto model = from_pytorch<Series>("series");
  Trainer trainer{model, SGD{.lr = 1}};
  fit(trainer, data, mse_loss, {.validation = &data, .progress = nullptr});
  for (const auto& [key, gradient] : with_prefix(torch, "grad:")) {
    Numbers stepped = torch.at("start:" + key);
    for (std::size_t i = 0; i < stepped.size(); ++i) stepped[i] -= gradient[i];
    check_close(key, model.get(key), stepped);
  }
}

}  // namespace signals
