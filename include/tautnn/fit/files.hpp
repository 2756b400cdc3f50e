// The files that `fit` keeps: a checkpoint to resume from, and the best model so far.
#pragma once

#include <concepts>
#include <filesystem>
#include <utility>

#include "tautnn/io/archive.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// A path among the options of `fit`, or none. It brings the code that reads and writes files with
/// it, so that only programs which give a path compile that code.
class FitFile {
 public:
  FitFile() = default;

  template <class Path>
    requires std::constructible_from<std::filesystem::path, Path>
  FitFile(Path path)
      : path_(std::move(path)),
        write_(detail::io::ArchiveWriter::write),
        read_(detail::io::ArchiveReader::read),
        parse_(detail::io::parse_json<>) {}

  explicit operator bool() const { return !path_.empty(); }
  const std::filesystem::path& path() const { return path_; }

  /// Throws now, and not after an epoch, if there is no folder to write the file in.
  void expect_folder() const {
    if (path_.has_parent_path() && !std::filesystem::is_directory(path_.parent_path()))
      detail::fail("fit: cannot write ", detail::path_text(path_), ": there is no such folder");
  }

  void write(const Metadata& names, const detail::io::Transfer& transfer) const {
    write_(path_, names, transfer);
  }
  void read(const detail::io::Transfer& transfer) const { read_(path_, parse_, transfer); }

 private:
  std::filesystem::path path_;
  decltype(&detail::io::ArchiveWriter::write) write_ = nullptr;
  decltype(&detail::io::ArchiveReader::read) read_ = nullptr;
  detail::io::JsonParser parse_ = nullptr;
};

}  // namespace tautnn::inline TAUTNN_TARGET
