// A file of `save` in another network than its own, and the names that stay with the weights.
#include <doctest/doctest.h>

#include <array>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "io/own_layers.hpp"
#include "tautnn/io/export_header.hpp"
#include "testing/errors.hpp"

// Files and messages spell out the namespaces of these.
namespace {
namespace twice {
struct Act : stored::Times<Act, 2> {};
}  // namespace twice
struct Act : stored::Times<Act, 100> {};
}  // namespace

namespace other_networks_tests {

using namespace tautnn;
using namespace testing;
using stored::Scale;
using Strings = std::vector<std::string>;

namespace {

struct Files : OutputFolder {
  template <class From, class To>
  void loads(const LoadOptions& options = {}) const {
    const Model<From> saved{Seed{1}};
    Model<To> loaded{Seed{2}};
    save(saved, file);
    load(loaded, file, options);
    CHECK(std::equal(saved.data(), saved.data() + parameter_count<From>, loaded.data()));
  }

  template <class From, class To>
  void refuses(std::initializer_list<std::string_view> parts) const {
    Model<To> model{Seed{2}};
    save(Model<From>{Seed{1}}, file);
    check_error([&] { load(model, file); }, parts);
    CHECK(same_bits(model, Model<To>{Seed{2}}));
  }

  /// The names in the file that `save` writes without being given any.
  template <class Net>
  Metadata saved_names(Model<Net> model) const {
    save(model, folder / "again");
    return load(model, folder / "again");
  }
};

template <class Hidden, class... Last>
using Dense = Sequential<Linear<2, 3>, Hidden, Linear<3, 2>, Last...>;

template <std::size_t Side, class... Options>
using Images =
    Sequential<Shape<1, Side, Side>, Conv2d<1, 2, 3, Options...>, GlobalAvgPool, Linear<2, 2>>;

enum class Wiring : std::uint8_t {
  sum,
  sum_from_right,
  dropped,
  difference,
  swapped,
  chain,
  gated
};

template <Wiring Kind>
struct Pair {
  using Input = Shape<2>;
  Linear<2, 2> f, g;
  Dropout<> drop;

  constexpr auto forward(auto x) const {
    if constexpr (Kind == Wiring::sum_from_right) {
      const auto right = g(x);
      return f(x) + right;
    } else {
      const auto left = f(x);
      if constexpr (Kind == Wiring::sum) return left + g(x);
      if constexpr (Kind == Wiring::dropped) return g(drop(x)) + drop(left);
      if constexpr (Kind == Wiring::difference) return left - g(x);
      if constexpr (Kind == Wiring::swapped) return g(x) - left;
      if constexpr (Kind == Wiring::chain) return left + g(left);
      if constexpr (Kind == Wiring::gated) return (left + g(x)) * sigmoid(left + g(x));
    }
  }
};

const Metadata names{{"a", "b"}, {"kind"}, {"no", "yes"}};

}  // namespace

TEST_CASE_FIXTURE(Files, "weights do not load under another activation, constant or wiring") {
  refuses<Dense<ReLU>, Dense<Tanh>>(
      {R"(before Linear(3, 2) of "2.weight", the model has Tanh as "1", but the file has ReLU)",
       ".check_network = false"});
  refuses<Dense<ReLU>, Dense<Dropout<>>>({"the file has ReLU"});
  refuses<Dense<Scale<2>>, Dense<Scale<100>>>({"Scale<100>", "Scale<2>"});
  refuses<Dense<twice::Act>, Dense<Act>>({"the model has Act", "the file has twice::Act"});
  refuses<Dense<stored::OfTypes<Act>>, Dense<stored::OfTypes<twice::Act>>>({"<twice::Act>"});
  refuses<Dense<LayerNorm<3, 1e-13>>, Dense<LayerNorm<3, 1e-14>>>({"LayerNorm", "1.weight"});
  refuses<Images<8>, Images<8, Dilation<2>>>({"dilation 2", "0.weight"});
  refuses<Sequential<Linear<2, 2>>, Residual<Linear<2, 2>>>({"at the end the model has Add"});
  refuses<Pair<Wiring::sum>, Pair<Wiring::difference>>({"Subtract", "Add"});
  refuses<Pair<Wiring::swapped>, Pair<Wiring::difference>>({"f.weight", "g.weight"});
  refuses<Pair<Wiring::sum>, Pair<Wiring::chain>>({"g.weight", "the file has the input"});
}

TEST_CASE_FIXTURE(Files, "weights load wherever they mean the same, or the caller says so") {
  loads<Dense<Dropout<0.1>>, Dense<Dropout<0.5>>>();
  loads<Dense<ReLU>, Dense<ReLU, Softmax>>();
  loads<Dense<ReLU, Softmax>, Dense<ReLU, Sigmoid>>();
  loads<Dense<BatchNorm1d<3>>, Dense<BatchNorm1d<3, 1e-5, 0.5>>>();
  loads<Images<8>, Images<3>>();
  loads<Pair<Wiring::sum>, Pair<Wiring::dropped>>();
  loads<Pair<Wiring::sum>, Pair<Wiring::gated>>();
  loads<Dense<ReLU>, Dense<Tanh>>({.check_network = false});
  loads<Dense<ReLU>, Dense<Tanh>>({.strict = false});
  loads<Dense<ReLU>, Sequential<Shape<2>, Tanh, Dense<ReLU>>>({.rename = {{"", "1"}}});
}

TEST_CASE_FIXTURE(Files, "a file does not depend on the order in which branches were traced") {
  save(Model<Pair<Wiring::sum>>{}, file);
  save(Model<Pair<Wiring::sum_from_right>>{}, folder / "other");
  CHECK(content(file) == content(folder / "other"));
}

TEST_CASE("the sample with layers of a user's own opens") {
  const auto sample = io_folder / "samples" / "own_layers_v1.safetensors";
  Model<stored::OwnLayers, double> model;
  load(model, sample);
  // 5 * (-2 * (3 * -1 + 1))
  CHECK(model(std::array{-1.0})[0] == 20);
}

TEST_CASE_FIXTURE(Files, "names stay with the weights that they came with") {
  save(Model<Dense<ReLU>>{}, file, names);
  Model<Dense<ReLU>> model;
  load(model, file);
  const Metadata kept = saved_names(model);
  CHECK(kept.feature_names == names.feature_names);
  CHECK(kept.target_names == names.target_names);
  CHECK(kept.class_names == names.class_names);

  export_header(model, folder / "header", "w");
  CHECK(has(content(folder / "header"), "w_class_names{\n    \"no\","));

  SUBCASE("unless a call gives others") {
    save(model, file, {.class_names = {"x", "y"}});
    const Metadata mixed = load(model, file);
    CHECK(mixed.feature_names == names.feature_names);
    CHECK(mixed.class_names == Strings{"x", "y"});
  }
  SUBCASE("and go with them") {
    save(Model<Dense<ReLU>>{}, file);
    load(model, file);
    CHECK(model.kept_names() == nullptr);
  }
  SUBCASE("a load that fails leaves them") {
    save(Model<Dense<Tanh>>{}, file);
    CHECK_THROWS_AS(load(model, file), Error);
    CHECK(saved_names(model).class_names == names.class_names);
  }
  SUBCASE("a new head has none") {
    Model<Dense<ReLU>> fresh;
    load(fresh, file, {.skip = {"2"}});
    CHECK(saved_names(fresh).feature_names == names.feature_names);
    CHECK(saved_names(fresh).class_names.empty());
    CHECK(saved_names(fresh).target_names.empty());
  }
  SUBCASE("a head that is left alone keeps its own") {
    save(Model<Dense<ReLU>>{}, file, {{"c", "d"}, {"size"}, {"small", "large"}});
    load(model, file, {.skip = {"2"}});
    CHECK(saved_names(model).feature_names == Strings{"c", "d"});
    CHECK(saved_names(model).class_names == names.class_names);
  }
  SUBCASE("a model with the first layers alone has the features") {
    Model<Sequential<Linear<2, 3>>> body;
    load(body, file, {.strict = false});
    CHECK(saved_names(body).feature_names == names.feature_names);
    CHECK(saved_names(body).class_names.empty());
  }
  SUBCASE("one with the last layers alone has the classes") {
    Model<Sequential<Linear<3, 2>>> head;
    load(head, file, {.strict = false, .rename = {{"2", "0"}, {"0", "unused"}}});
    CHECK(saved_names(head).feature_names.empty());
    CHECK(saved_names(head).class_names == names.class_names);
  }
}

}  // namespace other_networks_tests
