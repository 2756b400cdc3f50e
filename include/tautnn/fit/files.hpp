// The files that `fit` keeps: a checkpoint to resume from, and the best model so far.
#pragma once

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tautnn/io/archive.hpp"
#include "tautnn/report/history.hpp"
#include "tautnn/runtime/exported.hpp"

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

namespace tautnn::detail::inline TAUTNN_TARGET {

/// "lr=0.001 eps=1e-08", with every digit that tells two numbers apart.
template <class Settings>
std::string settings_text(Settings settings) {
  std::string all;
  io::for_each_number("", settings, [&](const std::string& key, auto number) {
    if (!key.empty()) all.append(all.empty() ? "" : " ").append(key, 1).append("=");
    all += Digits(+number).view();
  });
  return all;
}

/// Tells one data set from another.
template <class Data>
std::string data_text(const Data* data) {
  if (data == nullptr) return "none";
  Digest digest;
  for (const auto value : std::span{data->x.data(), data->x.size()}) digest.add(io::bits_of(value));
  for (const auto value : std::span{data->y.data(), data->y.size()}) digest.add(io::bits_of(value));
  return text(data->size(), " rows, digest ", Digits(digest.value, 16).view());
}

inline std::vector<NamedValue> values_at(const History& history, std::size_t epoch) {
  std::vector<NamedValue> values;
  for (const std::string& name : history.names()) values.push_back({name, history[name][epoch]});
  return values;
}

/// The names and values of a History, as a checkpoint holds them.
class StoredHistory {
 public:
  explicit StoredHistory(const History& history) : names_(history.names()) {
    for (std::size_t epoch = 0; epoch < history.epochs(); ++epoch) {
      for (const NamedValue& each : values_at(history, epoch)) values_.push_back(each.value);
    }
  }

  void transfer(io::Archive& archive) {
    archive.names("fit.series", names_);
    archive.series(text(io::checkpoint_prefix, "fit.history"), values_);
  }

  History history(std::size_t best_epoch) const {
    const std::size_t width = names_.size();
    if (width == 0 || values_.size() % width != 0 || best_epoch >= values_.size() / width) {
      fail("its history is damaged");
    }
    History history;
    std::vector<NamedValue> row(width);
    for (std::size_t first = 0; first < values_.size(); first += width) {
      for (std::size_t i = 0; i < width; ++i) row[i] = {names_[i], values_[first + i]};
      history.add_epoch(row);
    }
    history.best_epoch = best_epoch;
    return history;
  }

 private:
  std::vector<std::string> names_;
  std::vector<double> values_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET
