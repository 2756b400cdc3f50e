// The classes should read as if a person had written them.
#include <doctest/doctest.h>

#include <initializer_list>
#include <regex>
#include <string>

#include "testing/folder.hpp"

namespace {

using Parts = std::initializer_list<const char*>;

/// Checks the header of each of the `models`, without its comments.
void check_text(Parts models, Parts wanted, Parts unwanted) {
  for (const std::string model : models) {
    const std::string code = std::regex_replace(testing::content(IMPORTED_DIR "/" + model + ".hpp"),
                                                std::regex("//.*"), "");
    INFO(code);
    for (const std::string part : wanted) CHECK_MESSAGE(testing::has(code, part), part);
    for (const std::string part : unwanted) CHECK_MESSAGE(!testing::has(code, part), part);
  }
}

}  // namespace

TEST_CASE("members keep the model's names") {
  check_text({"policy_script", "policy_dynamo"},
             {"Linear<6, 8> encoder;", "Linear<8, 4> actor;", "Linear<8, 1> critic;",
              "auto history", "auto command"},
             {"val_", "onnx"});
  check_text({"cnn_script", "cnn_dynamo"}, {"> depthwise;", "> squeeze", "> excite;", "> head;"},
             {});
}

TEST_CASE("layers and functions replace their decompositions") {
  check_text({"policy_script", "policy_dynamo"}, {"silu(", "mish(", "softplus(", "LayerNorm<8"},
             {"matmul", "sigmoid", "sqrt", "where"});
  check_text({"unet_script", "unet_dynamo"}, {"GroupNorm<2, 4", "gelu(", "ConvTranspose2d<2, 2, 3"},
             {"erf", "reshape"});
  check_text({"recurrent_script", "recurrent_dynamo"}, {"LSTM<4, 3", "GRU<2, 2"}, {"matmul"});
  check_text(
      {"cell_script", "cell_dynamo"},
      {"LSTM<3, 3> cell;", "LSTM<3, 3, 2> levels;", "RMSNorm<3, 0.001>", "UnevenPadding<2, 0>"},
      {"sigmoid", "sqrt"});
  check_text({"transformer_script", "transformer_dynamo"}, {"Embedding<7, 6> embed;"}, {"erf"});
  check_text({"tcn_script", "tcn_dynamo"}, {"TimeSeries<1>", "CausalConv1d<3, 6, 2"}, {"pad"});
  check_text({"channels_last", "classifier"}, {"Linear<"}, {"matmul"});
}

TEST_CASE("the exporters' transposes are gone") {
  check_text({"cnn_script", "cnn_dynamo", "pedal_script", "pedal_dynamo", "recurrent_script",
              "recurrent_dynamo", "tcn_script", "tcn_dynamo", "unet_script"},
             {}, {"permute", "transpose"});
}
