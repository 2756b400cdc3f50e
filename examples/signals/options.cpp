#include "options.hpp"

#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <limits>

namespace signals {

int main(int argc, char** argv, const Program& program) {
  // The bounds are signed, because CLI11 would read -1 as a huge unsigned number.
  const auto at_least = [](std::int64_t least) {
    return CLI::Range(least, std::numeric_limits<std::int64_t>::max()).description("");
  };
  Options options = program.defaults;
  options.out = program.name + "-results";
  CLI::App app{program.description, program.name};
  app.add_option(program.input_flag, options.input, program.input_help)->type_name("PATH");
  app.add_option("--out", options.out, "The folder for results, by default " + options.out.string())
      ->type_name("FOLDER");
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", options.seed, "Decides all that is random")->check(at_least(0));
  app.add_option("--epochs", options.epochs, "Passes over the training data")->check(at_least(1));
  if (program.offers_limit) {
    app.add_option("--limit", options.limit, "Use only so many training and test samples; 0 is all")
        ->check(at_least(0));
  }
  try {
    app.parse(argc, argv);
    std::filesystem::create_directories(options.out);
    program.run(options);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const std::exception& error) {
    std::cerr << program.name << ": " << error.what() << '\n';
    return 1;
  }
  std::cout << "Results are in " << options.out.string() << '\n';
  return 0;
}

}  // namespace signals
