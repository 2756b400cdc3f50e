#include "importer/files.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "importer/refusal.hpp"
#include "importer/writer/library.hpp"
#include "tautnn/support/file.hpp"

namespace tautnn::importer {

namespace fs = std::filesystem;

namespace {

std::string seal_for(std::string_view rest) {
  return text(" Checksum ", digest_of(rest) >> 32, ".");
}

}  // namespace

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string pattern = parent / ".tautnn-import-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    fail("cannot write in ", parent, ": ", std::generic_category().message(errno));
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::add(const std::string& name, const std::string& bytes) const {
  detail::write_file(path_ / name, bytes);
  return path_ / name;
}

std::string contents_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream{path, std::ios::binary}.rdbuf();
  return bytes.str();
}

std::string sealed(std::string header) {
  const std::size_t end = header.find('\n');
  return header.insert(end, seal_for(header.substr(end)));
}

void check_replaceable(const fs::path& path, bool force) {
  if (!fs::exists(path)) return;
  if (!fs::is_regular_file(path) || access(path.c_str(), W_OK) != 0)
    fail("cannot replace ", path, ", which is read-only or no file");
  if (force) return;
  const auto refuse = [&](const char* reason) {
    fail(path, reason, ", so it is kept; choose another -o, or replace it with --force");
  };
  std::string start(128, '\0');
  std::ifstream{path, std::ios::binary}.read(start.data(), std::ssize(start));
  if (start.find(import_mark) == std::string::npos) refuse(" is not from an import");
  if (!start.starts_with("//")) return;
  const std::string header = contents_of(path);
  const std::size_t end = std::min(header.find('\n'), header.size());
  if (!header.substr(0, end).ends_with(seal_for(header.substr(end)))) refuse(" has been edited");
}

void write_all(const fs::path& folder, const std::map<std::string, std::string>& files) {
  fs::create_directories(folder);
  const TemporaryFolder staging{folder};
  for (const auto& [name, bytes] : files) staging.add(name, bytes);
  for (const auto& [name, bytes] : files) fs::rename(staging.path() / name, folder / name);
}

void write_depfile(const fs::path& path, const fs::path& target,
                   const std::set<fs::path>& sources) {
  const auto escaped = [](const fs::path& file) {
    std::string word;
    for (const char c : file.string()) {
      if (c == '\n' || c == '\r' || c == '\\')
        fail("a rule for Make cannot name ", in_quotes(file.string()));
      if (c == ' ' || c == '#' || c == ':') word += '\\';
      word.append(c == '$' ? 2 : 1, c);
    }
    return word;
  };
  std::string rule = escaped(target) + ":";
  for (const fs::path& source : sources) rule += " " + escaped(source);
  detail::write_file(path, rule + "\n");
}

}  // namespace tautnn::importer
