#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "example.hpp"
#include "parsing.hpp"

namespace example {
namespace {

namespace fs = std::filesystem;

void add_options(CLI::App& app, Run& run) {
  const bool embedded = !run.task.data.empty();
  app.add_option("--data", run.data,
                 embedded ? "A CSV file with the target last, in place of " + run.task.data
                          : "A CSV file with the target last")
      ->type_name("FILE")
      ->required(!embedded);
  app.add_option("--seed", run.seed.value, "Decides the start weights, the split and the shuffling")
      ->check(at_least(0))
      ->capture_default_str();
  app.add_option("--epochs", run.epochs, "Passes over the training data")
      ->check(at_least(1))
      ->capture_default_str();
  app.add_option("--device", run.device, "Where the network runs; auto takes a GPU if it can")
      ->check(CLI::IsMember({"cpu", "cuda", "auto"}))
      ->capture_default_str();
  app.add_option("--out", run.out,
                 "The folder for reports and plots, by default " + run.out.string())
      ->type_name("FOLDER");
  auto* save =
      app.add_option("--save", run.save, "Write the trained model to this safetensors file")
          ->type_name("FILE");
  app.add_option("--load", run.load, "Do not train, but score the data with this saved model")
      ->type_name("FILE")
      ->excludes(save);
  if (run.task.offers_balance)
    app.add_flag("--balance", run.balance, "Weight the rare class up, so that both count equally");
}

void start(const Run& run) {
  // Both folders are made first, so that a wrong path does not cost a training run.
  fs::create_directories(run.out);
  if (run.save.has_parent_path()) fs::create_directories(run.save.parent_path());
  if (fs::exists(run.save) && fs::exists(run.data) && fs::equivalent(run.save, run.data)) {
    throw tautnn::Error("--save would overwrite the data file");
  }
  run.task.train(run);
  std::cout << "Results are in " << run.out.string() << '\n';
}

}  // namespace

int main(int argc, char** argv, const std::vector<Task>& tasks) {
  const bool several = tasks.size() > 1;
  const std::string program = fs::path(argv[0]).filename().string();
  CLI::App app{several ? "Trains one of several tasks." : tasks[0].description, program};
  app.require_subcommand(several ? 1 : 0);
  std::vector<Run> runs;
  runs.reserve(tasks.size());
  for (const Task& task : tasks) {
    Run& run =
        runs.emplace_back(Run{.task = task, .out = task.name + "-results", .epochs = task.epochs});
    CLI::App& command = several ? *app.add_subcommand(task.name, task.description) : app;
    add_options(command, run);
    command.callback([&run] { start(run); });
  }
  return exit_status(app, [&] {
    // With no arguments, a program of several tasks runs the first.
    if (several && argc == 1)
      start(runs[0]);
    else
      app.parse(argc, argv);
  });
}

void Stopwatch::print() const {
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start_;
  std::ostringstream line;
  line << "Training took " << std::fixed << std::setprecision(4) << seconds.count() << " s\n";
  std::cout << line.str();
}

}  // namespace example
