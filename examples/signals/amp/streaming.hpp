// An Amplifier that is a tautnn::Stream.
#pragma once

#include <span>
#include <stdexcept>
#include <tautnn/core.hpp>

#include "amplifier.hpp"

namespace amp {

template <class Net>
class Streaming final : public Amplifier {
 public:
  /// `weights` are in any form that `Model::try_set_all` takes. A recurrent network is told how
  /// much `silence` to settle in.
  explicit Streaming(const auto& weights, auto... silence) {
    if (const tautnn::SetResult result = model_.try_set_all(weights); !result)
      throw std::runtime_error(result.message());
    stream_.prewarm(silence...);
  }

  void process(std::span<const float> dry, std::span<float> wet) noexcept override {
    stream_.process(dry, wet);
  }

 private:
  tautnn::Model<Net> model_;
  tautnn::Stream<Net> stream_{model_};
};

}  // namespace amp
