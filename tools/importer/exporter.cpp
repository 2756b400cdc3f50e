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
#include <iostream>
#include <tautnn/io/export_header.hpp>

#include "network.hpp"

int main(int, char** arguments) try {
  using Net = ::IMPORTED::Network;
  tautnn::Model<Net> model;
  tautnn::load(model, arguments[1]);
  tautnn::export_header(model, arguments[2], arguments[3]);
  std::cout << "Parameters     " << tautnn::parameter_count<Net> << "\n"
            << "Multiply-adds  " << tautnn::multiply_adds<Net> << "\n"
            << "Flash          " << tautnn::weight_bytes<Net> << " bytes of weights, and the code\n"
            << "Scratch        " << tautnn::scratch_bytes<Net> << " bytes\n";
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

}  // namespace

Exported export_weights(const std::string& compiler, const std::string& network,
                        const std::string& space, const std::string& safetensors,
                        const std::string& variable) {
  const TemporaryFolder folder{fs::temp_directory_path()};
  const fs::path source = folder.add("exporter.cpp", program),
                 weights = folder.add("weights", safetensors);
  const fs::path exporter = folder.path() / "exporter", header = folder.path() / "weights.hpp",
                 log = folder.path() / "log";
  folder.add("network.hpp", network);
  run({compiler, "-std=c++20", "-w", "-DTAUTNN_NO_SIMD", "-DTAUTNN_NO_FORCED_INLINING",
       "-DIMPORTED=" + space, "-I", library_headers(), "-idirafter", TAUTNN_JSON_HEADERS, source,
       "-o", exporter},
      log, "compile the network");
  const std::string totals = run({exporter, weights, header, variable}, log, "lay out the weights");
  return {text("// ", import_mark, ".\n", contents_of(header)), totals};
}

}  // namespace tautnn::importer
