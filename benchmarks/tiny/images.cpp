// The networks of MLPerf Tiny on one image.
#include <algorithm>
#include <memory>

#include "networks.hpp"
#include "work.hpp"

using namespace tautnn;

namespace {

template <class Net>
struct Classifier {
  Model<Net> model;
  Workspace<Net> workspace{};
  alignas(64) typename Model<Net>::Sample image{};
};

template <class Net>
void add_image(const char* name) {
  const auto work = std::make_shared<Classifier<Net>>();
  tiny::draw_weights(work->model);
  std::ranges::copy(harness::random_values(work->image.size(), 1000), work->image.begin());
  const auto scores = work->model(work->image, work->workspace);
  harness::add({"MLPerf Tiny",
                name,
                "tautnn",
                {scores.begin(), scores.end()},
                [work](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state) {
                    benchmark::DoNotOptimize(work->model(work->image, work->workspace));
                    benchmark::ClobberMemory();
                  }
                }});
  harness::add_peak("MLPerf Tiny", name, multiply_adds<Net>);
}

}  // namespace

void tiny::add_images() {
  add_image<Kws>("KWS");
  add_image<Vww>("VWW");
  add_image<ResNet>("ResNet");
}
