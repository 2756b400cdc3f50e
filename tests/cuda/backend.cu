// What is particular to Cuda: reductions in rounds, late errors, and data on the device.
#include <algorithm>
#include <filesystem>
#include <limits>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "cuda/against_cpu.hpp"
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

TEST_CASE("each of thousands of losses lasts") {
  using Net = Sequential<Linear<1, 1>>;
  Model<Net, float, Cuda> model;
  model.set("0.weight", {0});
  model.set("0.bias", {0});
  Trainer trainer{model, SGD{}};
  const auto prediction = trainer.evaluate(Tensor<>({1, 1}, 0.F));
  const auto loss_for = [&](std::size_t i) {
    return l1_loss(prediction, std::array{static_cast<float>(i)});
  };
  // Only some are kept, so that some pages are used again and others are not.
  std::vector<std::pair<std::size_t, decltype(loss_for(0))>> kept;
  for (std::size_t i = 0; i < 5200; ++i) {
    const auto loss = loss_for(i);
    if (i == 0 || (i >= 3070 && i < 3074) || i == 5199) kept.emplace_back(i, loss);
  }
  for (const auto& [i, loss] : kept) CHECK(loss.item() == static_cast<float>(i));
}

TEST_CASE("products and sums that are too large for one launch give the CPU's steps") {
  // 130 rows or inputs go to cuBLAS, before a bias, an activation or a slope.
  using Net = Sequential<Linear<130, 3>, Tanh, Linear<3, 131>, Sigmoid>;
  check_against_cpu<Net>(noise<2>({130, 130}, 1), "0.weight", 3);
}

TEST_CASE("a batch in pinned memory may be refilled as soon as the call returns") {
  constexpr std::size_t rows = 64;
  const Dataset data = classes(rows);
  float* pinned = nullptr;
  REQUIRE(cudaMallocHost(&pinned, data.x.size() * sizeof(float)) == cudaSuccess);
  std::copy(data.x.begin(), data.x.end(), pinned);
  OnGpu model;
  Trainer trainer{model, SGD{}};
  const float expected = cross_entropy(trainer.evaluate(data.x), data.y).item();

  const auto prediction = trainer.evaluate(tensor_view(pinned, data.x.shape()));
  std::fill_n(pinned, data.x.size(), 0.F);
  CHECK(cross_entropy(prediction, data.y).item() == expected);
  CHECK(cudaFreeHost(pinned) == cudaSuccess);
}

TEST_CASE("threads that come and go share what the device keeps for them") {
  const OnGpu model;
  const Tensor<> x = classes(300).x;
  const Numbers expected = numbers(OnCpu{model}(x));
  for (int round = 0; round < 2; ++round) {
    std::array<Tensor<>, 3> found;
    {
      std::vector<std::jthread> threads;
      threads.reserve(found.size());
      for (Tensor<>& y : found) threads.emplace_back([&] { y = model(x); });
    }
    for (const Tensor<>& y : found) check_close("a thread's outputs", y, expected);
  }
}

TEST_CASE("trainers on two threads can read the same batches") {
  const Tensor<> values = noise<2>({40, 1}, 1);
  DeviceLoader loader{Dataset{values, values}, {.batch_size = 1}};
  std::vector<decltype(loader)::Batch> batches;
  for (const auto batch : loader) batches.push_back(batch);
  std::array<float, 2> errors{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(errors.size());
    for (float& error : errors) {
      threads.emplace_back([&] {
        Model<Sequential<Linear<1, 1>>, float, Cuda> identity;
        identity.set("0.weight", {1});
        identity.set("0.bias", {0});
        Trainer trainer{identity, SGD{}};
        for (std::size_t i = 0; i < 200; ++i) {
          const auto& [x, y] = batches[i % batches.size()];
          error += l1_loss(trainer.evaluate(x), y).item();
        }
      });
    }
  }
  CHECK(errors == std::array<float, 2>{});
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

template <class V>
__global__ void predict(V net, std::array<float, 4> x, std::array<float, 3>* y) {
  *y = net(x);
}

TEST_CASE("a device_view follows its model's training, and reports a failure of it") {
  const Dataset data = classes(8);
  const std::array<float, 4> sample{1, -2, 0.5F, 3};
  const Cuda::Buffer<float> y{3};
  OnGpu model;
  const View<Classifier> view = device_view(model);
  Trainer trainer{model, SGD{.lr = 0.1}};
  for (const cudaStream_t stream : {cuda_stream(), cudaStreamLegacy}) {
    train_on(trainer, data.x, data.y);
    predict<<<1, 1, 0, stream>>>(view, sample,
                                 reinterpret_cast<std::array<float, 3>*>(y.data().get()));
    const auto found = Cuda::read(y.data(), 3, [](const float* at) { return Numbers(at, at + 3); });
    check_numbers("outputs", found, numbers(OnCpu{model}(sample)), tolerance<float>);
  }
  train_on(trainer, data.x * std::numeric_limits<float>::infinity(), data.y);
  check_error([&] { device_view(model); }, {"not finite at step 3"});
  const Model<Sequential<Standardize<4>>, float, Cuda> unfitted;
  check_error([&] { device_view(unfitted); }, {"not fitted"});
}

// These end all use of the device, so each runs in a process of its own.

TEST_CASE("alone: a model in place of its device_view stops the kernel" * doctest::skip()) {
  const OnGpu model;
  const Cuda::Buffer<float> y{3};
  predict<<<1, 1>>>(View<Classifier, float, Cuda>{model}, {},
                    reinterpret_cast<std::array<float, 3>*>(y.data().get()));
  CHECK(cudaDeviceSynchronize() != cudaSuccess);
}

TEST_CASE("alone: a program ends cleanly after it resets the device" * doctest::skip()) {
  static Model<Sequential<Linear<130, 3>, Tanh>, float, Cuda> outlives_main;
  const auto x = noise<2>({2, 130}, 1);
  Trainer trainer{outlives_main, SGD{}};
  CHECK(math::is_finite(mse_loss(trainer.forward(x), noise<2>({2, 3}, 2)).item()));
  std::jthread{[&] {
    outlives_main(x);
    CHECK(cudaDeviceReset() == cudaSuccess);
  }}.join();
}

}  // namespace
}  // namespace cuda_checks
