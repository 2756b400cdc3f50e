// The C++ side: loads what export.py saved, and checks its scores against PyTorch's.
//
//     pytorch_import iris.csv FOLDER
#include <filesystem>
#include <iostream>
#include <tautnn/tautnn.hpp>

using namespace tautnn;

// The members have the names of the Python class's attributes, so the keys are the same.
struct Classifier {
  using Input = Shape<4>;
  Standardize<4> scaler;
  Sequential<Linear<4, 16>, BatchNorm1d<16>, ReLU, Dropout<0.1>> body;
  Linear<16, 3> head;

  constexpr auto forward(auto x) const { return head(body(scaler(x))); }
};

int main(int argc, char** argv) try {
  if (argc != 3) throw Error("usage: pytorch_import iris.csv FOLDER");
  const std::filesystem::path folder = argv[2];

  Model<Classifier> model;
  const Metadata names = load(model, folder / "iris.safetensors");

  // The saved names choose and order the columns, and number the classes as in training.
  const Dataset irises =
      read_csv(argv[1], {.feature_names = names.feature_names, .class_names = names.class_names});
  const Tensor<> scores = model(irises.x);
  std::cout << "The accuracy is " << accuracy(Logits{scores}, irises.y) << ".\n";

  const Tensor<> expected = read_csv(folder / "scores.csv", {.targets = {}}).x;
  if (expected.shape() != scores.shape()) throw Error("scores.csv is of another table");
  const float difference = xt::amax(xt::abs(scores - expected))();
  std::cout << "The scores differ from PyTorch's by at most " << difference << ".\n";
  return difference <= 1e-5F ? 0 : 1;
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
