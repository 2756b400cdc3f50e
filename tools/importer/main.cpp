// tautnn-import: an ONNX or TFLite model becomes a header with its class, and files of its weights.
#include <CLI/CLI.hpp>
#include <charconv>
#include <iostream>

#include "importer/caps.hpp"
#include "importer/convert.hpp"
#include "importer/exporter.hpp"
#include "importer/files.hpp"
#include "importer/writer/library.hpp"
#include "importer/writer/names.hpp"

namespace tautnn::importer {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

struct Command {
  std::string model, output, name, depfile, target, compiler = TAUTNN_HOST_COMPILER;
  Texts dims, shapes, values, outputs;
  bool class_only = false, force = false, for_c = false;
};

/// "NAME=1,2,3" for each of `given`. A name may have an equals sign of its own.
template <class T>
std::map<std::string, std::vector<T>> named_lists(const char* option, const Texts& given) {
  std::map<std::string, std::vector<T>> lists;
  for (const std::string& each : given) {
    const std::size_t equals = each.rfind('=');
    if (equals == std::string::npos) fail(option, " expects NAME=NUMBERS, found ", in_quotes(each));
    std::vector<T> numbers;
    for (const std::string& digits : CLI::detail::split(each.substr(equals + 1), ',')) {
      const auto [end, error] =
          std::from_chars(digits.data(), digits.data() + digits.size(), numbers.emplace_back());
      const bool is_size = std::is_integral_v<T>;
      if (error != std::errc{} || *end != '\0' ||
          (is_size && (numbers.back() < 1 || numbers.back() > limits::constant_size)))
        fail(option, " expects ", is_size ? "sizes" : "numbers", ", found ", in_quotes(digits));
    }
    if (!lists.emplace(each.substr(0, equals), numbers).second)
      fail(option, " names ", in_quotes(each.substr(0, equals)), " twice");
  }
  return lists;
}

Options options_of(const Command& command) {
  Options options{.shapes = named_lists<std::size_t>("--shape", command.shapes),
                  .values = named_lists<double>("--value", command.values),
                  .outputs = command.outputs};
  for (const auto& [name, sizes] : named_lists<std::size_t>("--dim", command.dims)) {
    if (sizes.size() != 1) fail("--dim expects one size for ", in_quotes(name));
    options.dims[name] = sizes[0];
  }
  return options;
}

Converted converted(const Command& command) {
  const Options options = options_of(command);
  try {
    const Caps caps;
    return convert(command.model, options);
  } catch (const std::bad_alloc&) {
    fail(command.model, ": converting it takes over ", limits::memory_bytes, " bytes of memory");
  } catch (const Error& error) {
    fail(command.model, ": ", error.what());
  }
}

void run(const Command& command) {
  const fs::path output = command.output, folder = fs::absolute(output).parent_path();
  const std::string stem = output.stem(), extension = output.extension();
  const std::string space = command.name.empty() ? Names{}.claim(stem, "model") : command.name;
  if (!extension.starts_with(".h") || extension == ".h5" ||
      stem.find_first_of("\"\\\n\r") != std::string::npos)
    fail("-o expects the name of a header, such as policy.hpp, found ", in_quotes(command.output));
  if (!is_variable_name(space))
    fail("--name expects a name that a namespace can have, found ", in_quotes(space));
  const std::string weights_file = stem + "_weights" + extension,
                    tensors_file = stem + ".safetensors", int8_file = stem + "_int8.safetensors",
                    c_header = stem + ".h", c_source = stem + ".cpp";
  if (command.for_c && extension == ".h")
    fail("--c-api writes ", c_header, ", so -o needs another ending, such as .hpp");
  if (!command.depfile.empty() && !command.depfile.ends_with(".d"))
    fail("--depfile expects a name that ends in .d, found ", in_quotes(command.depfile));

  auto [network, sources] = converted(command);
  sources.insert(fs::absolute(command.model));
  if (!command.target.empty() && !network.is_int8)
    fail("--target is only for an int8 model",
         network.why_float.empty() ? "" : ", and this is none, since ", network.why_float);
  Texts written{output.filename(), tensors_file};
  if (!command.class_only) written.push_back(weights_file);
  if (!command.class_only && network.is_int8) written.push_back(int8_file);
  if (command.for_c) written.insert(written.end(), {c_header, c_source});
  for (const std::string& name : written)
    check_replaceable(output.parent_path() / name, command.force);

  HeaderNames names{fs::path{command.model}.filename(), space};
  std::map<std::string, std::string> files{{output.filename(), write_header(network, names)},
                                           {tensors_file, safetensors_bytes(network.tensors)}};
  std::string totals;
  if (!command.class_only) {
    names.weights_file = weights_file;
    names.weights = space + "_weights";
    Exported exported = export_weights(
        network, {command.compiler, files[output.filename()], space, files[tensors_file],
                  names.weights, command.target.empty() ? "every" : command.target});
    if (network.is_int8) files[int8_file] = std::move(exported.int8_file);
    files[output.filename()] = write_header(network, names);
    files[weights_file] = sealed(std::move(exported.header));
    totals = exported.totals;
    if (!network.variables.empty())
      totals += text("\n", space, "::State takes ", state_size(network),
                     " more bytes of RAM, for the variables.\n");
    totals += "\n";
  }
  if (command.for_c) {
    const CInterface interface = write_c_interface(network, names, output.filename(), c_header);
    files[c_header] = sealed(interface.header);
    files[c_source] = sealed(interface.source);
  }
  files[output.filename()] = sealed(files[output.filename()]);
  write_all(folder, files);
  if (!command.depfile.empty()) write_depfile(command.depfile, fs::absolute(output), sources);
  std::cout << network.summary << '\n' << totals;
  for (const auto& [name, bytes] : files)
    std::cout << "Wrote " << (output.parent_path() / name).string() << '\n';
}

}  // namespace
}  // namespace tautnn::importer

int main(int count, char** arguments) {
  tautnn::importer::Command command;
  CLI::App app{"Turns an ONNX or TFLite model into a header for tautnn.", "tautnn-import"};
  app.add_option("model", command.model, "The .onnx or .tflite file")->required();
  app.add_option("-o", command.output, "The header to write; the weights go beside it")->required();
  app.add_option("--name", command.name, "The namespace; by default the header's name");
  const auto add_list = [&](const char* name, auto& list, const char* form, const char* help) {
    app.add_option(name, list, help)->type_name(form)->allow_extra_args(false);
  };
  add_list("--dim", command.dims, "NAME=N", "Fixes a free dimension");
  add_list("--shape", command.shapes, "INPUT=N,N,...", "Fixes all sizes of an input");
  add_list("--value", command.values, "INPUT=X,...", "Makes an input a constant");
  add_list("--output", command.outputs, "NAME",
           "Returns this value, in place of the file's outputs");
  auto* class_only = app.add_flag("--class-only", command.class_only,
                                  "Writes no header of weights, and needs no compiler");
  app.add_flag("--c-api", command.for_c, "Also writes a header and a source file for a C project")
      ->excludes(class_only);
  app.add_option("--target", command.target, "Orders int8 weights for one processor alone")
      ->check(CLI::IsMember({"every", "cortex_m4", "cortex_m55", "neon", "x86"}))
      ->excludes(class_only);
  app.add_flag("--force", command.force,
               "Also replaces files that are edited, or not from an import");
  app.add_option("--compiler", command.compiler, "A C++20 compiler for this machine")
      ->capture_default_str();
  app.add_option("--depfile", command.depfile,
                 "Lists the files that it read there, as a rule for Make");
  CLI11_PARSE(app, count, arguments);
  try {
    tautnn::importer::run(command);
  } catch (const std::exception& error) {
    std::cerr << "tautnn-import: " << error.what() << '\n';
    return 1;
  }
}
