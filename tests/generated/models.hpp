// The Subjects of a generated network.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "generated/network.hpp"
#include "generated/subject.hpp"
#include "testing/batches.hpp"

namespace generated {

using testing::batch;
using testing::numbers;

template <class T, std::size_t N>
auto batch(const Numbers& values, TimeSeries<N>) {
  return testing::batch<T>(values, Shape<steps, N>{});
}

template <std::uint64_t Which, class Backend, class Base = Subject>
class BatchModel : public Base {
 public:
  using Net = Network<Which>;

  Numbers get(const std::string& key) const override { return numbers(model.get(key)); }

  void set(const std::string& key, const Numbers& values) override {
    testing::load(model, {{key, values}});
  }

  Numbers infer(const Numbers& x) const override {
    return numbers(model(batch<double>(x, input_shape<Net>)));
  }

  Lesson learn(const std::vector<Examples>& batches, Until until) override {
    Trainer trainer{model, SGD{.lr = learning_rate}, freeze_for<Which>()};
    Lesson lesson;
    for (const Examples& examples : batches) {
      const auto prediction = trainer.forward(batch<double>(examples.x, input_shape<Net>));
      for (const double output : numbers(prediction)) lesson.outputs.push_back(output);
      const auto loss = mse_loss(prediction, batch<double>(examples.y, output_shape<Net>));
      lesson.loss += loss.item();
      if (until != Until::loss) loss.backward();
    }
    if (until == Until::loss) return lesson;
    for (const std::string& key : parameter_keys(graph_of<Which>, false))
      lesson.gradients[key] = numbers(trainer.grad(key));
    if (until == Until::step) trainer.step();
    return lesson;
  }

  Model<Net, double, Backend> model{Seed{Which}};
};

template <std::uint64_t Which>
class CpuModel : public BatchModel<Which, Cpu, CpuSubject> {
  using Net = Network<Which>;
  static constexpr std::size_t inputs = input_shape<Net>.size, outputs = output_shape<Net>.size;

 public:
  Numbers infer_singly(const Numbers& values, bool through_view) const override {
    const std::vector<float> x(values.begin(), values.end());
    std::vector<float> y(x.size() / inputs * outputs);
    const Model<Net> in_float{this->model};
    const View<Net> view{std::span{in_float.data(), weight_count<Net>}};
    const auto workspace = std::make_unique<Workspace<Net>>();
    if constexpr (graph_of<Which>.input().family == Family::series) {
      Stream stream = through_view ? Stream{view} : Stream{in_float};
      for (std::size_t first = 0; first < x.size() / inputs; first += steps) {
        stream.reset();
        stream.process(std::span{x}.subspan(first * inputs, steps * inputs),
                       std::span{y}.subspan(first * outputs, steps * outputs), *workspace);
      }
    } else if (through_view) {
      view(std::span{x}, std::span{y}, *workspace);
    } else {
      in_float(std::span{x}, std::span{y}, *workspace);
    }
    return numbers(y);
  }
};

template <std::uint64_t Which>
void check_seed() {
  static_assert(output_shape<Network<Which>> == shape_for<graph_of<Which>.output()>());
  CpuModel<Which> cpu;
  BatchModel<Which, PureXtensor> reference;
  check_graph(graph_of<Which>, parameter_count<Network<Which>>, cpu, reference);
}

}  // namespace generated
