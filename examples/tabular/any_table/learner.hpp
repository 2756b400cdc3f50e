// A network is a type, so a program that takes any table compiles a few sizes and picks one.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <tautnn/compiled_once.hpp>
#include <vector>

namespace tabular {

/// A table uses the first of the inputs and outputs.
struct Size {
  std::size_t inputs, hidden, outputs;
};

/// A model of any size. All but these calls is written once, and compiled once.
class Learner {
 public:
  explicit Learner(Size sizes) : size(sizes) {}
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  virtual void fit_scalers(const tautnn::Dataset& training) = 0;
  virtual tautnn::History fit(const tautnn::Dataset& training, tautnn::AdamW optimizer,
                              const tautnn::FitOptions<>& options) = 0;
  virtual tautnn::Tensor<> predict(const tautnn::Tensor<>& x) const = 0;

  /// A tensor's `count` values, in PyTorch's layout.
  virtual std::vector<float> get(std::string_view key, std::size_t count) const = 0;
  virtual void set(std::string_view key, const std::vector<float>& values) = 0;

  virtual void load(const std::filesystem::path& path) = 0;
  virtual void save(const std::filesystem::path& path) const = 0;
  virtual void export_header(const std::filesystem::path& path, std::string_view name) const = 0;

  const Size size;
};

inline constexpr std::size_t most_features = 1024, most_classes = 100;

/// The smallest that fits, or null.
std::unique_ptr<Learner> make_learner(std::size_t features, std::size_t outputs, tautnn::Seed seed);

/// The network's type as C++, for an exported header.
std::string network_source(Size size, std::string_view name);

}  // namespace tabular
