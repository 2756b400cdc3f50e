// Every optimizer against PyTorch, step for step, on any back end:
// `TEST_CASE_TEMPLATE_INVOKE(optimizer_suite, Backend)`.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>

#include "testing/batches.hpp"
#include "testing/errors.hpp"

namespace training_checks {

using namespace tautnn;
using namespace testing;

/// How a descent differs from the plain one.
struct Course {
  /// Limits on the gradients. Zero is none.
  double clip_norm = 0, clip_value = 0;
  double loss_scale = 1;
  std::ptrdiff_t steps = 50;
  /// For Adam, from halfway on.
  std::optional<Betas> new_betas{};
};

/// The parameters after each step over the fixture's five batches.
template <class T, class Backend, class Optimizer>
Numbers descend(const Optimizer& optimizer, const Course& course = {}) {
  const Fixture problem = read_fixture("train/fixtures/optimizers.txt", "problem");
  const auto part = [&](const char* name, std::ptrdiff_t step) {
    const Numbers& all = problem.at(name);
    const std::ptrdiff_t size = std::ssize(all) / 5, first = step % 5 * size;
    return Numbers(all.begin() + first, all.begin() + first + size);
  };
  Model<Sequential<Linear<3, 1>>, T, Backend> model;
  load(model, {{"0.weight", problem.at("weight")}, {"0.bias", problem.at("bias")}});
  Trainer trainer{model, optimizer};
  Numbers path;
  for (std::ptrdiff_t step = 0; step < course.steps; ++step) {
    if constexpr (std::is_same_v<Optimizer, Adam>) {
      if (course.new_betas && step == course.steps / 2) trainer.optimizer.betas = *course.new_betas;
    }
    const auto x = batch<T>(part("x", step), Shape<3>{});
    const auto loss = mse_loss(trainer.forward(x), batch<T>(part("y", step), Shape<1>{}));
    (loss * course.loss_scale).backward();
    if (course.clip_norm > 0) trainer.clip_grad_norm(course.clip_norm);
    if (course.clip_value > 0) trainer.clip_grad_value(course.clip_value);
    trainer.step();
    for (const char* key : {"0.weight", "0.bias"}) {
      for (const double value : numbers(model.get(key))) path.push_back(value);
    }
  }
  return path;
}

template <class T, class Backend>
void check_optimizers() {
  const auto check = [](const char* name, const auto& optimizer, const Course& course = {}) {
    check_numbers(name, descend<T, Backend>(optimizer, course),
                  read_fixture("train/fixtures/optimizers.txt", name).at("path"), tolerance<T>);
  };
  check("sgd", SGD{});
  check("sgd_momentum", SGD{.lr = 0.05, .momentum = 0.9, .dampening = 0.3, .weight_decay = 0.1});
  check("sgd_nesterov", SGD{.lr = 0.05, .momentum = 0.8, .weight_decay = 0.1, .nesterov = true});
  check("adam", Adam{});
  check("adam_options", Adam{.lr = 0.05, .betas = {0.8, 0.9}, .eps = 0.01, .weight_decay = 0.1});
  check("adamw", AdamW{});
  check("adamw_options", AdamW{.lr = 0.05, .betas = {0.8, 0.9}, .eps = 0.01, .weight_decay = 0.1});
  check("rmsprop", RMSprop{});
  check("rmsprop_options", RMSprop{.lr = 0.02, .alpha = 0.9, .eps = 0.01, .weight_decay = 0.1});
  check("rmsprop_centered", RMSprop{.lr = 0.002, .momentum = 0.7, .centered = true});
  check("clip_norm", SGD{.lr = 0.05}, {.clip_norm = 2});
  check("clip_value", SGD{.lr = 0.05}, {.clip_value = 0.5});
  check("sgd_only_dampening", SGD{.lr = 0.05, .dampening = 0.3});
  check("adam_long", Adam{}, {.steps = 150});
  check("adam_new_betas", Adam{.lr = 0.05}, {.new_betas = Betas{0.5, 0.8}});
  // Only beside faint gradients does a default eps count.
  check("adam_faint", Adam{}, {.loss_scale = 1e-8});
  check("adamw_faint", AdamW{}, {.loss_scale = 1e-8});
  check("rmsprop_faint", RMSprop{}, {.loss_scale = 1e-8});
  check("clip_norm_faint", SGD{.lr = 1e5}, {.clip_norm = 1e-6, .loss_scale = 1e-6});
}

template <class Backend>
void check_bad_settings() {
  const auto refused = [](const auto& optimizer, const char* setting) {
    check_error([&] { descend<float, Backend>(optimizer); }, {"needs", setting});
  };
  using Limits = std::numeric_limits<double>;
  for (const double bad : {-1.0, Limits::infinity(), Limits::quiet_NaN()}) {
    refused(SGD{.lr = bad}, "lr");
    refused(SGD{.momentum = bad}, "momentum");
    refused(SGD{.momentum = 0.9, .dampening = bad}, "dampening");
    refused(SGD{.weight_decay = bad}, "weight_decay");
    refused(Adam{.lr = bad}, "lr");
    refused(Adam{.betas = {0.9, bad}}, "betas");
    refused(Adam{.eps = bad}, "eps");
    refused(AdamW{.weight_decay = bad}, "weight_decay");
    refused(RMSprop{.lr = bad}, "lr");
    refused(RMSprop{.alpha = bad}, "alpha");
    refused(RMSprop{.momentum = bad}, "momentum");
  }
  refused(SGD{.nesterov = true}, "momentum");
  refused(Adam{.betas = {1, 0.9}}, "betas");
  refused(RMSprop{.eps = 0}, "eps");
}

TEST_CASE_TEMPLATE_DEFINE("optimizers", Backend, optimizer_suite) {
  SUBCASE("the steps equal PyTorch's") { check_optimizers<float, Backend>(); }
  SUBCASE("bad settings are errors") { check_bad_settings<Backend>(); }
}

}  // namespace training_checks
