// Wide layers: their products reach BLAS or threads, and nothing of their size goes on the stack.
#include <doctest/doctest.h>
#include <pthread.h>

#include <filesystem>

#include "tautnn/batch/training.hpp"
#include "tautnn/core.hpp"
#include "testing/allocations.hpp"

using namespace tautnn;

namespace {

int blas_calls = 0;

struct Outcome {
  float first_loss = 0, second_loss = 0, batch_output = 0, sample_output = 0;
  int blas_calls_in_step = 0;
  std::size_t allocations_in_step = 0;
};

void* train_and_run(void* result) {
  auto& outcome = *static_cast<Outcome*>(result);
  Model<Sequential<Linear<2048, 2048>>> model;
  Trainer trainer{model, SGD{.lr = 0.25}};
  const Tensor<> x = xt::ones<float>({33, 2048});  // Fewer rows might not go to BLAS.
  const auto step = [&] {
    const auto loss = mse_loss(trainer.forward(x), x);
    loss.backward();
    trainer.step();
    return loss.item();
  };
  outcome.first_loss = step();
  blas_calls = 0;
  outcome.allocations_in_step = testing::allocations_in([&] { outcome.second_loss = step(); });
  outcome.blas_calls_in_step = blas_calls;
  std::array<float, 2048> sample{};
  sample.fill(1);
  outcome.batch_output = model(x)(2, 2047);
  outcome.sample_output = model(sample)[2047];
  return nullptr;
}

}  // namespace

// The linker sends calls of cblas_sgemm here.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __real_cblas_sgemm(int, int, int, int, int, int, float, const float*, int,
                                   const float*, int, float, float*, int);
extern "C" void __wrap_cblas_sgemm(int order, int ta, int tb, int m, int n, int k, float alpha,
                                   const float* a, int lda, const float* b, int ldb, float beta,
                                   float* c, int ldc) {
  ++blas_calls;
  __real_cblas_sgemm(order, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

TEST_CASE("Linear<2048, 2048> trains and runs on a 256 KB stack, through cblas_sgemm") {
  Outcome outcome;
  pthread_attr_t attributes;
  pthread_t thread;
  REQUIRE(pthread_attr_init(&attributes) == 0);
  REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{256} * 1024) == 0);
  REQUIRE(pthread_create(&thread, &attributes, train_and_run, &outcome) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);

  CHECK(outcome.blas_calls_in_step == 2);  // Forward, and the weight's gradient.
  CHECK(outcome.allocations_in_step == 0);
  // Each output's error shrinks by the factor 1 - lr * 2 * 2049 / 2048.
  const double factor = 1 - 0.5 * 2049 / 2048;
  CHECK(outcome.second_loss / outcome.first_loss == doctest::Approx(factor * factor).epsilon(1e-4));
  CHECK(outcome.sample_output == doctest::Approx(outcome.batch_output).epsilon(1e-4));
}

TEST_CASE("a short batch goes to BLAS only where that has several threads") {
  const Model<Sequential<Linear<2048, 2048>>> model{Seed{1}};
  Tensor<> x(std::array<std::size_t, 2>{19, 2048});
  for (std::size_t i = 0; i < x.size(); ++i) x.data()[i] = static_cast<float>(i % 11) / 11;
  const std::size_t usual = get_num_threads();
  blas_calls = 0;
  set_num_threads(2);
  const Tensor<> from_blas = model(x);
  CHECK(blas_calls == 1);
  set_num_threads(1);
  CHECK(xt::allclose(model(x), from_blas, 0, 1e-5));
  CHECK(blas_calls == (detail::rows_before_blas > 0 ? 1 : 2));
  set_num_threads(usual);
}

TEST_CASE("threads share large products only, and do not change their results") {
  const auto thread_count = [] {
    return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
  };
  const auto gradient_with = [](std::size_t threads, std::size_t rows) {
    set_num_threads(threads);
    Model<Sequential<Linear<2, 130>, Linear<130, 131>>> model;
    Trainer trainer{model, SGD{}};
    Tensor<> x(std::array<std::size_t, 2>{rows, 2});
    for (std::size_t i = 0; i < x.size(); ++i) x.data()[i] = static_cast<float>(i % 11);
    mse_loss(trainer.forward(x), xt::ones<float>({rows, std::size_t{131}})).backward();
    return std::pair{trainer.grad("0.weight"), trainer.grad("1.weight")};
  };
  const std::size_t usual = get_num_threads();
  set_num_threads(3);
  const auto before = thread_count();
  gradient_with(3, 100);
  CHECK(thread_count() == before);
  if constexpr (detail::blas_from > std::size_t{130} * 131) {
    CHECK(gradient_with(1, 1003) == gradient_with(3, 1003));
    CHECK(thread_count() == before + 2);
  } else {
    MESSAGE("skipped: without AVX2 or NEON, products of this size go to BLAS");
  }
  set_num_threads(usual);
}
