// All that a call of `fit` was given, as the text that its checkpoint must have.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tautnn/fit/loss_text.hpp"
#include "tautnn/fit/options.hpp"
#include "tautnn/weights/exported.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

struct AppendSetting {
  std::string& all;

  void operator()(const std::string& key, auto number) const {
    if (!key.empty()) all.append(all.empty() ? "" : " ").append(key, 1).append("=");
    all += Digits(+number).view();
  }
};

/// "lr=0.001 eps=1e-08", with every digit that tells two numbers apart.
template <class Settings>
std::string settings_text(Settings settings) {
  std::string all;
  io::for_each_number("", settings, AppendSetting{all});
  return all;
}

/// Tells one data set from another.
template <class Data>
std::string data_text(const Data* data) {
  if (data == nullptr) return "none";
  Digest digest;
  for (const auto value : std::span{data->x.data(), data->x.size()}) digest.add(io::bits_of(value));
  for (const auto value : std::span{data->y.data(), data->y.size()}) digest.add(io::bits_of(value));
  return text(data->size(), " rows, digest ", Digits(digest.value, 16).view());
}

/// Tells one set of weights from another. Derived tensors depend on the compiler's flags.
template <class T>
std::string weights_digest(const io::Slots& slots, const T* block) {
  Digest digest;
  for (const io::Slot& slot : slots) {
    if (slot.state.role == Role::derived) continue;
    for (const T value : std::span{block + slot.offset, slot.state.size()}) {
      digest.add(io::bits_of(value));
    }
  }
  return Digits(digest.value, 16).string();
}

/// The series that decides the best epoch.
struct Monitor {
  std::string name;
  /// 1 if it should fall, -1 if it should rise, and 0 if the run has no such series.
  double direction;
};

class RunSettings {
 public:
  RunSettings() = default;

  template <class TrainerType, class Data, class Criterion>
  RunSettings(TrainerType& trainer, const Data& data, const LossFunction<Criterion>& loss,
              const FitOptions<Data>& options, const Monitor& monitor) {
    using Internals = typename TrainerType::Internals;
    std::string metrics;
    for (const Metric& metric : options.metrics) metrics += io::in_quotes(metric.name);
    const Seed seed = trainer.internals().state.seed;
    const auto schedule = [](const auto& chosen) { return settings_text(chosen); };
    required_ = {
        {"fit.training", data_text(&data)},
        {"fit.validation", data_text(options.validation)},
        {"fit.loss", loss_name<Criterion>},
        {"fit.metrics", metrics},
        {"fit.monitor", one_line(monitor.name)},
        {"fit.min_delta", settings_text(options.min_delta)},
        {"fit.batch_size", text(options.batch_size)},
        {"fit.seed", text(seed.value)},
        {"fit.shuffle", options.shuffle ? text(options.seed.value_or(seed).value) : "none"},
        {"fit.max_grad_norm", settings_text(options.max_grad_norm.value_or(0))},
        {"fit.schedule", std::visit(schedule, options.schedule)}};
    optional_ = {{"fit.loss_options", loss_text<typename Internals::T, typename Internals::Backend>(
                                          loss, OutputShape<typename Internals::Net>::columns)},
                 {"fit.best_is", monitor.direction > 0 ? "lowest" : "highest"}};
  }

  void transfer(io::Archive& archive) const {
    for (const auto& [name, value] : required_) archive.constant(name, value);
    for (const auto& [name, value] : optional_) archive.optional_constant(name, value);
  }

 private:
  std::vector<std::pair<std::string_view, std::string>> required_, optional_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
