// What is particular to Cuda: reductions in rounds, late errors, and data on the device.
#include <filesystem>
#include <limits>
#include <optional>

#include "cuda/against_cpu.hpp"
#include "testing/allocations.hpp"
#include "testing/errors.hpp"

namespace cuda_checks {
namespace {

struct Classifier {
  using Input = Shape<4>;
  Linear<4, 6> first;
  BatchNorm1d<6> norm;
  Dropout<0.25> drop;
  Linear<6, 3> head;

  constexpr auto forward(auto x) const { return head(drop(tanh(norm(first(x))))); }
};

using OnGpu = Model<Classifier, float, Cuda>;
using OnCpu = Model<Classifier, float, Kernels>;

Dataset classes(std::size_t rows) {
  Dataset data;
  data.x = noise<2>({rows, 4}, 1);
  data.y = noise<2>({rows, 1}, 1);
  for (std::size_t row = 0; row < rows; ++row)
    data.y(row, 0) = data.x(row, 0) > 0.3F ? 2.F : data.x(row, 1) > 0 ? 1.F : 0.F;
  return data;
}

auto train_on(Trainer<OnGpu, SGD>& trainer, const auto& x, const auto& y) {
  auto loss = cross_entropy(trainer.forward(x), y);
  loss.backward();
  trainer.step();
  return loss;
}

TEST_CASE("a seed gives the CPU's weights, dropout masks and steps") {
  check_against_cpu<Classifier>(classes(70).x, "first.weight");
}

TEST_CASE("reductions take several rounds, over slices too") {
  constexpr std::size_t rows = 5000, width = 70;
  const Cuda::Buffer<double> values{rows * (width + 1)}, results{2 * rows};
  Cuda::write(values.data(), rows * (width + 1), [](std::size_t i) { return i; });
  const auto all = ops::matrix(values.data(), rows, ops::Index<width + 1>{});
  const auto m = ops::columns<0, width>(all);
  const auto result = [&](std::size_t i) {
    return Cuda::read(results.data(), 2 * rows, [&](const double* host) { return host[i]; });
  };
  const ops::Primitives<Cuda::Engine> pass{};
  constexpr ops::Index<1> one;
  constexpr std::size_t first_column = (width + 1) * rows * (rows - 1) / 2;

  pass.column_sums(ops::matrix(results.data(), one, m.columns), m);
  CHECK(result(69) == first_column + 69 * rows);
  pass.row_maxima(ops::columns<1, 1>(ops::matrix(results.data(), rows, ops::Index<2>{})), m);
  CHECK(result(2 * 4999 + 1) == 4999 * (width + 1) + 69);
  CHECK(result(0) == first_column);
  pass.total(ops::destination(ops::matrix(results.data(), one, one), std::true_type{}), m);
  CHECK(result(0) == first_column * (width + 1) + rows * width * (width - 1) / 2);
}

TEST_CASE("models copy between back ends, take single samples, and go through files") {
  const OnCpu cpu{Seed{1}};
  const OnGpu gpu{cpu};
  const std::array<float, 4> sample{1, -2, 0.5F, 3};
  check_close("a sample", gpu(sample), numbers(cpu(sample)));
  check_close("back on the CPU", OnCpu{gpu}(sample), numbers(cpu(sample)));

  const auto path = std::filesystem::current_path() / "cuda.safetensors";
  save(gpu, path);
  OnGpu loaded;
  load(loaded, path);
  std::filesystem::remove(path);
  CHECK(weights_of(loaded) == weights_of(gpu));
}

TEST_CASE("a step that is not finite blocks later ones, and is reported late") {
  const Dataset data = classes(8);
  Tensor<> bad = data.x;
  bad(2, 1) = std::numeric_limits<float>::quiet_NaN();
  OnGpu model;
  std::optional<Trainer<OnGpu, SGD>> trainer{std::in_place, model, SGD{.lr = 0.1}};
  const auto good = train_on(*trainer, data.x, data.y);
  const Numbers before = weights_of(model);
  train_on(*trainer, bad, data.y);
  const auto later = train_on(*trainer, data.x, data.y);

  SUBCASE("by item()") {
    check_error([&] { later.item(); }, {"the loss is not finite at step 2"});
    CHECK(weights_of(model) == before);
    CHECK(math::is_finite(good.item()));
    CHECK(trainer->steps() == 1);
    check_error([&] { train_on(*trainer, data.x, data.y); }, {"blocked", "step 2"});
    trainer->recover();
    CHECK(math::is_finite(train_on(*trainer, data.x, data.y).item()));
    CHECK(trainer->steps() == 2);
    CHECK(weights_of(model) != before);
  }
  SUBCASE("by save, even when the trainer is gone") {
    trainer.reset();
    check_error([&] { save(model, "never.safetensors"); }, {"step 2"});
    CHECK(!std::filesystem::exists("never.safetensors"));
    CHECK(weights_of(model) == before);
  }
  SUBCASE("by a prediction, after which a checkpoint brings its own count of steps") {
    check_error([&] { model(data.x); }, {"step 2"});
    OnGpu other = model;
    Trainer healthy{other, SGD{}};
    for (int step = 0; step < 3; ++step) train_on(healthy, data.x, data.y);
    save_checkpoint(healthy, "cuda-checkpoint.safetensors");
    // NOLINTBEGIN(bugprone-unchecked-optional-access): only another subcase resets it.
    load_checkpoint(*trainer, "cuda-checkpoint.safetensors");
    std::filesystem::remove("cuda-checkpoint.safetensors");
    CHECK(trainer->steps() == 3);
    CHECK(train_on(*trainer, data.x, data.y).item() == train_on(healthy, data.x, data.y).item());
    // NOLINTEND(bugprone-unchecked-optional-access)
    CHECK(weights_of(model) == weights_of(other));
  }
}

TEST_CASE("a gradient that is not finite blocks its step") {
  const Dataset data = classes(8);
  OnGpu model;
  const Numbers before = weights_of(model);
  Trainer trainer{model, SGD{}};
  const auto loss = cross_entropy(trainer.forward(data.x), data.y);
  (loss * 1e30).backward();
  CHECK((loss * 2).item() == 2 * loss.item());
  trainer.step();
  check_error([&] { loss.item(); }, {"a gradient", "step 1"});
  CHECK(weights_of(model) == before);
}

TEST_CASE("steps on a DeviceLoader neither allocate nor transfer, and their losses last") {
  OnGpu model;
  Trainer trainer{model, SGD{}};
  DeviceLoader loader{classes(4400), {.batch_size = 2, .shuffle = Seed{1}}};
  const auto [x, y] = *loader.epoch(0).begin();
  const auto first = train_on(trainer, x, y);
  const auto epoch = [&] {
    for (const auto batch : loader.epoch(0)) train_on(trainer, batch.x, batch.y);
  };
#ifdef __CUDACC__
  epoch();  // The driver uses the heap as it likes.
#else
  const std::size_t transfers = detail::device::transfers;
  CHECK(allocations_in(epoch) == 0);
  CHECK(detail::device::transfers == transfers);
#endif
  OnGpu fresh;
  Trainer again{fresh, SGD{}};
  CHECK(first.item() == train_on(again, x, y).item());
}

TEST_CASE("fit gives the CPU's history, and names a bad batch") {
  Dataset data = classes(601);
  const Dataset validation = classes(300);
  const auto loss = cross_entropy.with({.weight = {1, 2, 3}});
  FitOptions options{.epochs = 2, .batch_size = 16, .validation = &validation, .progress = nullptr};
  OnCpu cpu;
  OnGpu gpu;
  Trainer on_cpu{cpu, SGD{.lr = 0.05}};
  Trainer on_gpu{gpu, SGD{.lr = 0.05}};
  const History expected = fit(on_cpu, data, loss, options);
  const History history = fit(on_gpu, data, loss, options);
  for (const char* name : {"loss", "accuracy", "val_loss", "val_accuracy"})
    check_numbers(name, numbers(history[name]), numbers(expected[name]), tolerance<float>);

  options.shuffle = false;
  options.batch_size = 2;
  data.x(581, 0) = std::numeric_limits<float>::infinity();
  check_error([&] { fit(on_gpu, data, loss, options); }, {"batch 291", "row 581"});
  data.y(7, 0) = 3;
  check_error([&] { fit(on_gpu, data, loss, options); }, {"batch 4", "row 1 is 3"});
}

}  // namespace
}  // namespace cuda_checks
