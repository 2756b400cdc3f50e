#include "importer/exporter.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>
#include <vector>

#include "importer/files.hpp"
#include "importer/refusal.hpp"
#include "importer/writer/library.hpp"

namespace tautnn::importer {
namespace {

namespace fs = std::filesystem;

// It has no name that the network's namespace could have too.
constexpr const char* program = R"(
#include <fstream>
#include <iomanip>
#include <iostream>
#include <tautnn/io/export_header.hpp>
#ifdef IMPORTED_TARGET
#include <tautnn/int8/quantize.hpp>
#include <tautnn/io/export_int8.hpp>
#include <tautnn/io/int8_weights.hpp>
#include <tautnn/report/int8_summary.hpp>
#endif

#include "network.hpp"

int main(int, char** arguments) try {
  using Net = ::IMPORTED::Network;
  tautnn::Model<Net> model;
  tautnn::load(model, arguments[1]);
  std::cout << "Parameters     " << tautnn::parameter_count<Net> << "\n"
            << "Multiply-adds  " << tautnn::multiply_adds<Net> << "\n";
#ifdef IMPORTED_TARGET
  std::map<std::string, tautnn::detail::int8::GivenFilter> filters;
  std::ifstream in{arguments[4]};
  const auto read = [&](auto& list) {
    std::size_t size = 0;
    in >> size;
    list.resize(size);
    for (auto& number : list) in >> number;
  };
  for (std::string key; in >> key;) {
    read(filters[key].scales);
    read(filters[key].bias);
  }
  const auto small = tautnn::detail::int8::as_stated(model, filters);
  tautnn::export_header(small, arguments[2], arguments[3], tautnn::Int8Target::IMPORTED_TARGET);
  tautnn::save(small, arguments[5]);

  namespace int8 = tautnn::detail::int8;
  using int8::Kernels;
  using enum tautnn::Int8Target;
  const std::pair<const char*, int8::Processor> processors[] = {
      {"Cortex-M0+, M3", {cortex_m4, Kernels::portable, false}},
      {"Cortex-M4, M7, M33", {cortex_m4, Kernels::dsp, false}},
      {"Cortex-M55", {cortex_m55, Kernels::helium, false}},
      {"AArch64", {neon, Kernels::neon, true}},
      {"AArch64, dot products", {neon, Kernels::neon_dot, true}},
      {"x86-64, SSE2", {x86, Kernels::sse2, true}},
      {"x86-64, AVX2", {x86, Kernels::avx2, true}},
      {"x86-64, AVX-512 VNNI", {x86, Kernels::vnni, true}}};
  const auto row = [](const char* name, auto flash, auto scratch) {
    std::cout << std::left << std::setw(22) << name << std::right << std::setw(18) << flash
              << std::setw(15) << scratch << '\n';
  };
  std::cout << '\n';
  row("Bytes on", "Flash for weights", "Scratch in RAM");
  for (const auto& [name, processor] : processors) {
    if (IMPORTED_TARGET != every && IMPORTED_TARGET != processor.order) continue;
    const auto& all = int8::task_plan<Net>;
    const std::size_t words = int8::filter_start(all.tasks, all.numbered, all.shared_words,
                                                 processor.order, tautnn::detail::none);
    row(name, 4 * (words + all.floats), int8::arena_on<Net>(processor));
  }
  std::map<std::string, int> in_float;
  for (const auto& call : int8::typed_rows<Net>()) {
    const std::string_view label = call[1].view(), type = call[3].view();
    const std::string name{label.substr(0, label.find('('))};
    if (name.empty() || name == "Input" || name == "FakeQuantize") continue;
    if (type == "float" || type == "mixed") ++in_float[name];
  }
  const char* separator = "\nThese calls run in float: ";
  for (const auto& [name, count] : in_float)
    std::cout << std::exchange(separator, ", ") << name << " (" << count << ')';
  if (!in_float.empty())
    std::cout << ".\nThey link floating point, and their results may differ from an int8 runtime's.\n";
#else
  tautnn::export_header(model, arguments[2], arguments[3]);
  std::cout << "Flash          " << tautnn::weight_bytes<Net> << " bytes of weights, and the code\n"
            << "Scratch        " << tautnn::scratch_bytes<Net> << " bytes\n";
#endif
  if (tautnn::state_bytes<Net> > 0)
    std::cout << "State          " << tautnn::state_bytes<Net> << " bytes\n";
} catch (const std::exception& error) {
  std::cout << "error: " << error.what() << '\n';
  return 1;
}
)";

/// Those that were installed with this program, or else those that it was built from.
fs::path library_headers() {
  std::error_code ignored;
  const fs::path installed =
      fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() / "include";
  return fs::exists(installed / "tautnn/core.hpp") ? installed : fs::path{TAUTNN_SOURCE_HEADERS};
}

std::string first_error(const std::string& log) {
  constexpr std::size_t longest = 400;
  std::istringstream lines{log};
  for (std::string line; std::getline(lines, line);) {
    const auto at = line.find("error");
    if (at == std::string::npos) continue;
    const bool is_clash = line.find("different kind of") != std::string::npos;
    return line.substr(at, longest) +
           (is_clash ? "; the C library has that name, so give another with --name" : "");
  }
  return log.substr(0, longest);
}

/// What the command printed.
std::string run(std::vector<std::string> command, const fs::path& log, const char* purpose) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail("cannot run ", command[0], " to ", purpose, ": ", std::generic_category().message(error),
         "; --compiler names a C++20 compiler for this machine");
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    fail("cannot ", purpose, ": ", first_error(contents_of(log)));
  return contents_of(log);
}

/// A line for each: its key, and then the length and the numbers of each list.
std::string filters_text(const Network& network) {
  std::string lines;
  for (const auto& [key, filter] : network.filters) {
    lines += text(key, " ", filter.scales.size());
    for (const double scale : filter.scales) lines += " " + literal(scale);
    lines += text(" ", filter.bias.size());
    for (const double bias : filter.bias) lines += text(" ", static_cast<std::int64_t>(bias));
    lines += '\n';
  }
  return lines;
}

}  // namespace

Exported export_weights(const Network& network, const ExportJob& job) {
  const TemporaryFolder folder{fs::temp_directory_path()};
  const fs::path source = folder.add("exporter.cpp", program),
                 weights = folder.add("weights", job.safetensors),
                 filters = folder.add("filters", filters_text(network));
  const fs::path exporter = folder.path() / "exporter", header = folder.path() / "weights.hpp",
                 int8_file = folder.path() / "int8.safetensors", log = folder.path() / "log";
  folder.add("network.hpp", job.header);
  run({job.compiler, "-std=c++20", "-w", "-DTAUTNN_NO_SIMD", "-DTAUTNN_NO_FORCED_INLINING",
       "-DIMPORTED=" + job.space,
       network.is_int8 ? "-DIMPORTED_TARGET=" + job.target : "-UIMPORTED_TARGET", "-I",
       library_headers(), "-idirafter", TAUTNN_JSON_HEADERS, source, "-o", exporter},
      log, "compile the network");
  const std::string totals = run({exporter, weights, header, job.variable, filters, int8_file}, log,
                                 "lay out the weights");
  return {text("// ", import_mark, ".\n", contents_of(header)), totals,
          network.is_int8 ? with_mark(contents_of(int8_file)) : ""};
}

}  // namespace tautnn::importer
