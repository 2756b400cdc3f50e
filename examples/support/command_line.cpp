#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "example.hpp"
#include "parsing.hpp"

namespace example {
namespace {

namespace fs = std::filesystem;

void add_table_options(CLI::App& app, TableOptions& table) {
  CLI::Option* load = app.get_option("--load");
  app.add_option("--target", table.target,
                 "The column to predict, by name or number from 1; by default the last")
      ->type_name("COLUMN")
      ->excludes(load);
  app.add_option("--task", table.task, "By default the target decides")
      ->check(CLI::IsMember({"classification", "regression"}))
      ->excludes(load);
  app.add_option("--drop", table.drop, "Columns to leave out")->type_name("COLUMN");
  app.add_option("--categorical", table.categorical,
                 "Columns of categories, whatever they look like")
      ->type_name("COLUMN")
      ->excludes(load);
  app.add_option("--missing-markers", table.missing_markers,
                 "More words or numbers that mean a gap");
  const auto set_order = [&table](const std::string& order) {
    using enum tautnn::DateOrder;
    table.date_order = order == "day_first"     ? day_first
                       : order == "month_first" ? month_first
                                                : year_first;
  };
  app.add_option_function<std::string>("--date-order", set_order, "For dates such as 01/02/2024")
      ->check(CLI::IsMember({"day_first", "month_first", "year_first"}));
  app.add_option("--header", table.header,
                 "Whether the first row names the columns: true or false");
  const auto is_separator = [](const std::string& word) {
    return std::string{word.size() == 1 || word == "tab" ? "" : "expected one character, or tab"};
  };
  app.add_option("--separator", table.separator, "One character, or tab")->check(is_separator);
  app.add_option("--decimal", table.decimal, "The decimal mark")->check(CLI::IsMember({".", ","}));
  app.add_option("--skip-lines", table.skip_lines, "Lines to pass over at the top")
      ->check(at_least(0));
  app.add_flag("--allow-unseen", table.allow_unseen,
               "Score rows with a category that training never saw")
      ->needs(load);
  CLI::Option* header =
      app.add_option("--export", table.export_to, "Write the model as a C++ header, for firmware")
          ->type_name("FILE");
  app.add_option("--name", table.name, "What that header's names start with")
      ->capture_default_str()
      ->needs(header);
}

void add_options(CLI::App& app, Run& run) {
  const bool embedded = !run.task.data.empty(), any_table = run.task.name.empty();
  app.add_option("--data", run.data,
                 embedded    ? "A CSV file with the target last, in place of " + run.task.data
                 : any_table ? "A CSV file"
                             : "A CSV file with the target last")
      ->type_name("FILE")
      ->required(!embedded && !any_table);
  app.add_option("--seed", run.seed.value, "Decides the start weights, the split and the shuffling")
      ->check(at_least(0))
      ->capture_default_str();
  app.add_option("--epochs", run.epochs, "Passes over the training data")
      ->check(at_least(1))
      ->capture_default_str();
  if (!any_table) {
    app.add_option("--device", run.device,
                   "Where the network runs; auto takes a GPU for a large one")
        ->check(CLI::IsMember({"cpu", "cuda", "auto"}))
        ->capture_default_str();
  }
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
  if (any_table) add_table_options(app, run.table);
}

void start(const Run& run) {
  const fs::path& header = run.table.export_to;
  if (run.task.name.empty() && run.data.empty() && (run.load.empty() || header.empty()))
    throw tautnn::Error("--data is required");
  // The folders are made first, so that a wrong path does not cost a training run.
  fs::create_directories(run.out);
  for (const fs::path& written : {run.save, header}) {
    if (written.has_parent_path()) fs::create_directories(written.parent_path());
    for (const fs::path& read : {run.data, run.load}) {
      if (fs::exists(written) && fs::exists(read) && fs::equivalent(written, read))
        throw tautnn::Error("--save or --export would overwrite " + read.string());
    }
  }
  if (!header.empty() && !run.save.empty() &&
      fs::weakly_canonical(fs::absolute(header)) == fs::weakly_canonical(fs::absolute(run.save)))
    throw tautnn::Error("--export would overwrite the file of --save");
  run.task.train(run);
  std::cout << "Results are in " << run.out.string() << '\n';
}

}  // namespace

int main(int argc, char** argv, const std::vector<Task>& tasks) {
  const bool several = tasks.size() > 1;
  const std::string program = fs::path(argv[0]).filename().string();
  const bool any_table = tasks.back().name.empty();
  CLI::App app{several && !any_table ? "Trains one of several tasks." : tasks.back().description,
               program};
  app.require_subcommand(several && !any_table ? 1 : 0, 1);
  std::vector<Run> runs;
  runs.reserve(tasks.size());
  for (const Task& task : tasks) {
    const std::string& name = task.name.empty() ? program : task.name;
    Run& run =
        runs.emplace_back(Run{.task = task, .out = name + "-results", .epochs = task.epochs});
    CLI::App& command =
        several && !task.name.empty() ? *app.add_subcommand(task.name, task.description) : app;
    add_options(command, run);
    command.callback([&run, &command, &app] {
      // The program's own options would be ignored beside a subcommand.
      if (&command != &app && !app.parse_order().empty())
        throw tautnn::Error("expected the subcommand before all options");
      if (command.get_subcommands().empty()) start(run);
    });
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
