// Writing several files so that a failure leaves none.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace tautnn::importer {

/// Is removed again, with all in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path add(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

std::string contents_of(const std::filesystem::path& path);

/// With a checksum at the end of its first line, which is a comment. That shows later edits.
std::string sealed(std::string header);

/// Refuses a path that a file cannot replace. Without `force`, it also refuses a file that no
/// import wrote or that was edited since, such as weights that were trained further.
void check_replaceable(const std::filesystem::path& path, bool force);

/// `files` has the bytes for each name in `folder`.
void write_all(const std::filesystem::path& folder,
               const std::map<std::string, std::string>& files);

void write_depfile(const std::filesystem::path& path, const std::filesystem::path& target,
                   const std::set<std::filesystem::path>& sources);

}  // namespace tautnn::importer
