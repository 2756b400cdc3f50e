// The device's half: classifies with weights in flash, then fine-tunes the last layer in static
// memory.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "board/board.hpp"
#include "diabetes_weights.hpp"
#include "network.hpp"
#include "samples.hpp"

using namespace tautnn;
using board::print_line;

namespace {

constexpr View<Diabetes> net{diabetes_weights};

// Layers 1 and 3 stay in flash. The trainer works on its own copy of layer 5.
constexpr std::size_t batch_size = 8;
TrainerMemory<View<Diabetes>, SGD, batch_size, Freeze<"1", "3">> memory;

bool matches_host() {
  std::size_t right = 0, matching = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto [probability] = net(samples[i]);
    right += (probability > 0.5F) == (labels[i][0] == 1) ? 1 : 0;
    matching += std::abs(probability - host_outputs[i][0]) <= 1e-5F ? 1 : 0;
  }
  print_line("Classified ", right, " of ", samples.size(), " samples correctly.");
  print_line(matching, " outputs are within 0.00001 of the host's.");
  return matching == samples.size();
}

/// `classifier` is the View, or the Trainer, which evaluates with the weights as they are now.
float mean_loss(const auto& classifier) {
  float sum = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    sum += binary_cross_entropy(classifier(samples[i]), labels[i]).item();
  }
  return sum / static_cast<float>(samples.size());
}

float tuned_loss = 0;

void fine_tune() {
  static_assert(samples.size() % batch_size == 0);
  Trainer trainer{net, SGD{.lr = 0.02, .momentum = 0.9}, memory};
  for (std::size_t epoch = 1; epoch <= 20; ++epoch) {
    for (std::size_t first = 0; first < samples.size(); first += batch_size) {
      const auto x = std::span{samples}.subspan(first, batch_size);
      const auto y = std::span{labels}.subspan(first, batch_size);
      binary_cross_entropy(trainer.forward(x), y).backward();
      trainer.step();
    }
    tuned_loss = mean_loss(trainer);
    if (epoch % 5 == 0) print_line("Loss after epoch ", epoch, ": ", tuned_loss);
  }
}

}  // namespace

int run() {
  set_misuse_handler([](const Misuse& misuse) {
    print_line(misuse.subject, ": ", misuse.format);
    board::stop(1);
  });
  if (!matches_host()) return 1;

  const float first_loss = mean_loss(net);
  print_line("Loss before fine-tuning: ", first_loss);
  const std::size_t stack = board::stack_use(fine_tune);
  print_line("Training took ", sizeof memory, " bytes of static memory and ", stack, " of stack.");
  return tuned_loss < first_loss ? 0 : 1;
}
