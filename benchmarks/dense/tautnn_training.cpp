#include <memory>

#include "tautnn_learner.hpp"

using namespace tautnn;

namespace dense {
namespace {

template <class W>
void add_batch_inference() {
  const auto learner = std::make_shared<TautnnLearner<W, Cpu>>();
  const Tensor<> y = learner->model(learner->x);
  harness::add({"Batch inference",
                W::name(),
                "tautnn",
                {y.begin(), y.end()},
                [learner](benchmark::State& state) {
                  for ([[maybe_unused]] auto _ : state)
                    benchmark::DoNotOptimize(learner->model(learner->x).data());
                }});
  harness::add_peak("Batch inference", W::name(), W::forward_multiply_adds);
}

}  // namespace

void add_tautnn_training() {
  for_each_training_work([]<class W>(W) {
    add_training<W, TautnnLearner<W, Cpu>>("tautnn");
    harness::add_peak("Training step", W::name(), W::training_multiply_adds);
    if constexpr (W::rows >= 128) add_batch_inference<W>();
  });
}

void add_scaling() {
  using Large = Work<784, 256, 128, 10, 1024>;
  for (const std::size_t threads : {2UL, 1UL}) {
    set_num_threads(threads);
    TautnnLearner<Large, Cpu> checked;
    harness::add({"Threads",
                  Large::name(),
                  threads == 1 ? "One thread" : "Two threads",
                  {checked.step(), checked.step()},
                  [threads](benchmark::State& state) {
                    set_num_threads(threads);
                    TautnnLearner<Large, Cpu> learner;
                    learner.step();
                    for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(learner.step());
                    set_num_threads(1);
                  }});
  }

  using Small = Work<16, 64, 64, 4, 256>;
  for (const std::size_t rows : {20'000UL, 200'000UL}) {
    const auto data = std::make_shared<Dataset>(
        xt::adapt(harness::random_values(rows * 16, 6), std::array{rows, 16UL}),
        xt::adapt(harness::random_values(rows * 4, 7), std::array{rows, 4UL}));
    const std::string column = std::to_string(rows) + " rows";
    harness::add({"Ten times the rows",
                  "An epoch of 16-64-64-4",
                  column,
                  {},
                  [data](benchmark::State& state) {
                    TautnnLearner<Small, Cpu> learner;
                    for ([[maybe_unused]] auto _ : state)
                      fit(learner.trainer, *data, mse_loss,
                          {.batch_size = 256, .progress = nullptr});
                  }});
    harness::add({"Ten times the rows", "Inference", column, {}, [data](benchmark::State& state) {
                    const auto model = make_model<Small>();
                    for ([[maybe_unused]] auto _ : state)
                      benchmark::DoNotOptimize(model(data->x).data());
                  }});
  }
}

}  // namespace dense
