// Imported int8 models.
#include "integers.hpp"

#include "importer/results.hpp"
#include "quantized.hpp"
#include "tautnn/io/int8_weights.hpp"

using namespace tautnn;
using testing::Fixture;

namespace {

constexpr std::size_t samples = 8;

template <class T>
std::vector<T> sample_of(const Fixture& fixture, const std::string& name, std::size_t index) {
  const testing::Numbers& all = fixture.at(name);
  const auto size = std::ssize(all) / std::ptrdiff_t{samples};
  const auto first = all.begin() + static_cast<std::ptrdiff_t>(index) * size;
  return testing::converted<T>({first, first + size});
}

void check_bytes(const auto& model) {
  const Fixture fixture = testing::results_of("integers", "tflite");
  integers::Workspace workspace;
  for (std::size_t i = 0; i < samples; ++i) {
    const auto line = [&](const char* name) { return sample_of<std::int8_t>(fixture, name, i); };
    std::vector<std::int8_t> features(line("output0").size()), scores(line("output1").size());
    model(line("input0"), line("input1"), features, scores, workspace);
    CHECK(features == line("output0"));
    CHECK(scores == line("output1"));
  }
}

}  // namespace

TEST_CASE("an int8 TFLite model gives TFLite Micro's bytes") { check_bytes(integers::model); }

TEST_CASE("so does the int8 file beside it") {
  Model<integers::Network, std::int8_t> model;
  load(model, IMPORTED_DIR "/integers_int8.safetensors");
  check_bytes(model);
}

TEST_CASE("a quantised ONNX model is within a step of ONNX Runtime") {
  const Fixture fixture = testing::results_of("quantized", "quantized");
  quantized::Workspace workspace;
  for (std::size_t i = 0; i < samples; ++i) {
    std::vector<float> pooled(9), scores(4);
    quantized::model(sample_of<float>(fixture, "input0", i), pooled, scores, workspace);
    const auto check = [&](const std::vector<float>& found, const char* name, float step) {
      const auto expected = sample_of<float>(fixture, name, i);
      for (std::size_t k = 0; k < found.size(); ++k)
        CHECK(std::abs(std::round((found[k] - expected.at(k)) / step)) <= 1);
    };
    check(pooled, "output0", quantized::model.output_quantization<0>().scale);
    check(scores, "output1", quantized::model.output_quantization<1>().scale);
  }
}
