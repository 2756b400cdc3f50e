#include "options.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "../support/parsing.hpp"

namespace signals {

int main(int argc, char** argv, const Program& program) {
  using example::at_least;
  Options options = program.defaults;
  options.out = program.name + "-results";
  CLI::App app{program.description, program.name};
  app.add_option(program.input_flag, options.input, program.input_help)->type_name("PATH");
  app.add_option("--out", options.out, "The folder for results, by default " + options.out.string())
      ->type_name("FOLDER");
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", options.seed, "Decides all that is random")->check(at_least(0));
  if (program.opens_model) {
    app.add_option("--model", options.model, "A .nam file")->type_name("PATH")->required();
    app.add_option("--size", options.size, "For a file of several networks: 0 is the smallest")
        ->check(CLI::Range(0.0, 1.0));
    app.add_flag("--ignore-rate", options.ignore_rate, "Play sound of any sample rate");
  } else {
    app.add_option("--epochs", options.epochs, "Passes over the training data")->check(at_least(1));
  }
  if (program.offers_limit) {
    app.add_option("--limit", options.limit, "Use only so many training and test samples; 0 is all")
        ->check(at_least(0));
  }
  return example::exit_status(app, [&] {
    app.parse(argc, argv);
    std::filesystem::create_directories(options.out);
    program.run(options);
    std::cout << "Results are in " << options.out.string() << '\n';
  });
}

}  // namespace signals
