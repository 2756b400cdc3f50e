#include "learner.hpp"

#include <span>
#include <sstream>

namespace tabular {
namespace {

using namespace tautnn;

/// `network_source` must say the same, or an exported header will not compile.
template <std::size_t In, std::size_t Hidden, std::size_t Out>
struct TableNetwork {
  using Input = Shape<In>;
  Impute<In> impute;
  Standardize<In> standardize;
  Buffer<Shape<In>> low, high;
  Linear<In, Hidden> first;
  Linear<Hidden, Hidden / 2> second;
  Linear<Hidden / 2, Out> head;

  constexpr auto forward(auto x) const {
    const auto features = clamp(standardize(impute(x)), low, high);
    return head(relu(second(relu(first(features)))));
  }
};

template <std::size_t In, std::size_t Hidden, std::size_t Out>
class Sized final : public Learner {
 public:
  explicit Sized(Seed seed) : Learner({In, Hidden, Out}), model_(seed) {}

  void fit_scalers(const Dataset& training) override { tautnn::fit_scalers(model_, training); }

  History fit(const Dataset& training, AdamW optimizer, const FitOptions<>& options) override {
    Trainer trainer{model_, optimizer};
    return training.class_names.empty() ? tautnn::fit(trainer, training, mse_loss, options)
                                        : tautnn::fit(trainer, training, cross_entropy, options);
  }

  Tensor<> predict(const Tensor<>& x) const override { return model_(x); }

  std::vector<float> get(std::string_view key, std::size_t count) const override {
    std::vector<float> values(count);
    model_.get(key, std::span{values});
    return values;
  }
  void set(std::string_view key, const std::vector<float>& values) override {
    model_.set(key, std::span{values});
  }

  // The model keeps the names and the encoding of its training data or its file.
  void load(const std::filesystem::path& path) override { tautnn::load(model_, path); }
  void save(const std::filesystem::path& path) const override { tautnn::save(model_, path); }
  void export_header(const std::filesystem::path& path, std::string_view name) const override {
    tautnn::export_header(model_, path, name);
  }

 private:
  Model<TableNetwork<In, Hidden, Out>> model_;
};

}  // namespace

std::string network_source(Size size, std::string_view name) {
  std::ostringstream source;
  source << "struct " << name << " {\n  static constexpr std::size_t inputs = " << size.inputs
         << ", hidden = " << size.hidden << ", outputs = " << size.outputs << R"(;
  using Input = tautnn::Shape<inputs>;
  tautnn::Impute<inputs> impute;
  tautnn::Standardize<inputs> standardize;
  tautnn::Buffer<Input> low, high;
  tautnn::Linear<inputs, hidden> first;
  tautnn::Linear<hidden, hidden / 2> second;
  tautnn::Linear<hidden / 2, outputs> head;

  constexpr auto forward(auto x) const {
    const auto features = (tautnn::clamp)(standardize(impute(x)), low, high);
    return head(tautnn::relu(second(tautnn::relu(first(features)))));
  }
};
)";
  return source.str();
}

std::unique_ptr<Learner> make_learner(std::size_t features, std::size_t outputs, Seed seed) {
  if (features <= 32 && outputs <= 16) return std::make_unique<Sized<32, 64, 16>>(seed);
  if (features <= 128 && outputs <= 16) return std::make_unique<Sized<128, 64, 16>>(seed);
  if (features <= 256 && outputs <= most_classes)
    return std::make_unique<Sized<256, 128, most_classes>>(seed);
  if (features > most_features || outputs > most_classes) return nullptr;
  return std::make_unique<Sized<most_features, 128, most_classes>>(seed);
}

}  // namespace tabular
