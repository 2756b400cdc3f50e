// A policy learns to balance a pole on a cart, by proximal policy optimization (PPO). One network
// has two heads: the actor chooses a push, and the critic guesses how well things will go.
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <tautnn/core.hpp>
#include <tuple>
#include <vector>

using namespace tautnn;

/// The cart's position and speed, and the pole's angle and its rate.
using Observation = std::array<float, 4>;

/// The classic task. An episode ends when the pole leans by 12 degrees, or the cart leaves its
/// track.
struct CartPole {
  Observation now{};

  bool has_fallen() const { return std::abs(now[0]) > 2.4F || std::abs(now[2]) > 0.21F; }

  /// Pushes with 10 N for 20 ms. The cart weighs 1 kg, and the pole 0.1 kg over its length of 1 m.
  void push(bool right) {
    const auto [position, speed, angle, rate] = now;
    const float sine = std::sin(angle), cosine = std::cos(angle);
    const float pull = ((right ? 10.F : -10.F) + 0.05F * rate * rate * sine) / 1.1F;
    const float turn = (9.8F * sine - cosine * pull) / (2.F / 3 - 0.05F * cosine * cosine / 1.1F);
    now = {position + 0.02F * speed, speed + 0.02F * (pull - 0.05F * turn * cosine / 1.1F),
           angle + 0.02F * rate, rate + 0.02F * turn};
  }
};

struct Policy {
  using Input = Shape<4>;
  Sequential<Linear<4, 32>, Tanh, Linear<32, 32>, Tanh> body;
  Linear<32, 2> actor;
  Linear<32, 1> critic;

  /// The log-probabilities of pushing left and right, and the value of the situation.
  constexpr auto forward(auto observation) const {
    auto h = body(observation);
    return std::tuple{log_softmax(actor(h)), critic(h)};
  }
};

/// Makes a push likelier if it went better than expected, but only by so much at a time.
struct ClippedObjective {
  using Input = Inputs<Shape<2>, Shape<2>, Shape<>, Shape<>>;
  LossOption clip = 0.2;

  /// `chosen` is 1 for the push that was made, and 0 for the other.
  constexpr auto forward(auto log_p, auto chosen, auto old_log_p, auto advantage) const {
    auto ratio = exp(sum<-1>(log_p * chosen) - old_log_p);
    return -minimum(ratio * advantage, clamp(ratio, 1 - clip, 1 + clip) * advantage);
  }
};
constexpr LossFunction<ClippedObjective> clipped_objective;

/// What happened at each step of some episodes.
struct Experience {
  std::vector<Observation> observations;
  std::vector<std::array<float, 2>> chosen;
  std::vector<float> log_p, advantages, returns;
};

/// Plays one episode of at most 500 steps, and adds it to `experience`.
static void play(const Model<Policy>& model, Random random, Experience& experience) {
  CartPole cart;
  for (std::size_t i = 0; i < 4; ++i) cart.now[i] = static_cast<float>(random.symmetric(i, 0.05));

  std::vector<float> values;
  while (!cart.has_fallen() && values.size() < 500) {
    const auto [log_p, value] = model(cart.now);
    const bool right = random.uniform(4 + values.size()) < std::exp(log_p[1]);
    experience.observations.push_back(cart.now);
    experience.chosen.push_back({right ? 0.F : 1.F, right ? 1.F : 0.F});
    experience.log_p.push_back(log_p[right ? 1 : 0]);
    values.push_back(value[0]);
    cart.push(right);
  }

  // Going back from the end, add up how much better each step turned out than the critic thought.
  // A step's reward is such that standing for ever is worth 1.
  constexpr float discount = 0.99F, reward = 1 - discount, smoothing = 0.95F;
  float next_value = cart.has_fallen() ? 0 : std::get<1>(model(cart.now))[0], advantage = 0;
  const std::size_t first = experience.returns.size();
  experience.advantages.resize(first + values.size());
  experience.returns.resize(first + values.size());
  for (std::size_t t = values.size(); t-- > 0; next_value = values[t]) {
    advantage = reward + discount * (next_value + smoothing * advantage) - values[t];
    experience.advantages[first + t] = advantage;
    experience.returns[first + t] = values[t] + advantage;
  }
}

int main(int argc, char** argv) {
  const bool has_seed = argc == 3 && std::string_view{argv[1]} == "--seed";
  char* end = nullptr;
  const Seed seed{has_seed ? std::strtoull(argv[2], &end, 10) : 0};
  if (argc > 1 && (!has_seed || end == argv[2] || *end != '\0')) {
    std::cerr << "Usage: pole [--seed N]\n";
    return 2;
  }

  Model<Policy> model{seed};
  Trainer trainer{model, Adam{.lr = 0.01}};
  for (std::size_t round = 1; round <= 50; ++round) {
    Experience seen;
    std::size_t episodes = 0;
    while (seen.returns.size() < 4000) play(model, Random{seed}.fork(round).fork(episodes++), seen);
    if (round == 1 || round % 10 == 0) {
      std::cout << "Round " << round << ": the pole stands for " << seen.returns.size() / episodes
                << " of 500 steps\n";
    }

    for (int epoch = 0; epoch < 10; ++epoch) {
      const auto [log_p, value] = trainer.forward(seen.observations);
      const auto loss = clipped_objective(log_p, seen.chosen, seen.log_p, seen.advantages) +
                        0.5 * mse_loss(value, seen.returns);
      loss.backward();  // One pass, through both heads.
      trainer.step();
    }
  }
}
