// Training state by key. One list of calls both writes and reads it, so the two cannot disagree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/graph/members.hpp"
#include "tautnn/graph/reflection.hpp"
#include "tautnn/io/compare_networks.hpp"
#include "tautnn/io/state_dict.hpp"
#include "tautnn/support/file.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// A writer stores each argument, and a reader replaces it. Keys are those of the file.
class Archive {
 public:
  virtual void tensors(const Slots& slots, float* block) = 0;
  virtual void tensors(const Slots& slots, double* block) = 0;
  /// The bits of one F64 or I64.
  virtual void scalar(const std::string& key, const Dtype& dtype, std::uint64_t& bits) = 0;
  /// Any number of values, NaN included.
  virtual void series(const std::string& key, std::vector<double>& values) = 0;
  virtual void names(std::string_view list_name, Names& list) = 0;
  /// Something that a reader must find as it is, such as the kind of optimizer.
  virtual void constant(std::string_view name, std::string_view value) = 0;
  /// The same, but a file may lack it.
  virtual void optional_constant(std::string_view name, std::string_view value) = 0;
  /// A reader must find one that trains alike, or none.
  virtual void network(const LayerCalls& calls) = 0;

 protected:
  ~Archive() = default;
};

using Transfer = std::function<void(Archive&)>;

template <class Value, class Visit>
void for_each_number(const std::string& key, Value& value, const Visit& visit);

/// Out of line, so that all members of one type share its code.
template <class Member, class Visit>
TAUTNN_NOINLINE void for_each_number_in(const std::string& key, std::string_view name,
                                        const Member& member, const Visit& visit) {
  for_each_number(text(key, ".", name), const_cast<Member&>(member), visit);
}

/// Calls `visit(key, number)` for a number, or for each number in a struct of numbers and structs.
template <class Value, class Visit>
void for_each_number(const std::string& key, Value& value, const Visit& visit) {
  if constexpr (std::is_arithmetic_v<Value>) {
    visit(key, value);
  } else if constexpr (is_list<Value>) {
    std::size_t index = 0;
    for (auto& element : value) for_each_number(text(key, ".", index++), element, visit);
  } else {
    static_assert(std::is_aggregate_v<Value> && member_count<Value> <= max_members,
                  "tautnn: a checkpoint holds numbers, and plain structs and arrays of them");
    [[maybe_unused]] const auto members = member_addresses(value);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (for_each_number_in(key, member_name<Value, I>, *get<I>(members), visit), ...);
    }(std::make_index_sequence<member_count<Value>>{});
  }
}

template <class Number>
std::uint64_t bits_of(Number number) {
  if constexpr (std::is_floating_point_v<Number>) {
    return TAUTNN_BIT_CAST(std::uint64_t, static_cast<double>(number));
  } else {
    return static_cast<std::uint64_t>(number);
  }
}

struct TransferNumber {
  Archive& archive;

  template <class Number>
  void operator()(const std::string& key, Number& number) const {
    constexpr bool real = std::is_floating_point_v<Number>;
    std::uint64_t bits = bits_of(number);
    archive.scalar(key, real ? f64 : i64, bits);
    using Stored = std::conditional_t<real, double, std::uint64_t>;
    number = static_cast<Number>(TAUTNN_BIT_CAST(Stored, bits));
  }
};

/// Transfers each number of `value`, under "checkpoint/" and `name`.
template <class Value>
void transfer_numbers(Archive& archive, std::string_view name, Value& value) {
  for_each_number(text(checkpoint_prefix, name), value, TransferNumber{archive});
}

class ArchiveWriter final : public Archive {
 public:
  static void write(const std::filesystem::path& path, const Metadata& metadata,
                    const Transfer& transfer) {
    ArchiveWriter archive{path_text(path)};
    write_metadata(archive.writer_, metadata);
    transfer(archive);
    archive.writer_.write(path);
  }

  void tensors(const Slots& slots, float* block) override {
    write_tensors(writer_, slots, block, file_);
    writer_.settle();
  }
  void tensors(const Slots& slots, double* block) override {
    write_tensors(writer_, slots, block, file_);
    writer_.settle();
  }
  void scalar(const std::string& key, const Dtype& dtype, std::uint64_t& bits) override {
    writer_.add(key, dtype, {}, [&](std::size_t) { return bits; });
  }
  void series(const std::string& key, std::vector<double>& values) override {
    const std::size_t size = values.size();
    writer_.add(key, f64, {&size, 1}, [&](std::size_t i) { return bits_of(values[i]); });
  }
  void names(std::string_view list_name, Names& list) override {
    write_names(writer_, list_name, list);
  }
  void constant(std::string_view name, std::string_view value) override {
    writer_.metadata[own_key(name)] = value;
  }
  void optional_constant(std::string_view name, std::string_view value) override {
    constant(name, value);
  }
  void network(const LayerCalls& calls) override { write_calls(writer_, calls); }

 private:
  explicit ArchiveWriter(std::string file) : file_(std::move(file)) {}

  std::string file_;
  TensorFileWriter writer_;
};

class ArchiveReader final : public Archive {
 public:
  /// Throws with everything that is wrong, so `transfer` must be given copies. Returns the
  /// file's names.
  static Metadata read(const std::filesystem::path& path, JsonParser parse,
                       const Transfer& transfer) {
    ArchiveReader archive{{path, parse}};
    Metadata metadata = read_metadata(archive.file_);
    if (own_entry(archive.file_, "optimizer").empty()) {
      fail(archive.file_.name, ": expected a checkpoint, found only weights, which load() reads");
    }
    transfer(archive);
    for (const auto& [key, entry] : archive.file_.header.tensors) {
      if (!archive.used_.contains(&entry))
        archive.report(key, "is not part of this training state");
    }
    refuse_misfit(archive.file_.name, archive.problems_);
    return metadata;
  }

  void tensors(const Slots& slots, float* block) override { read_slots(slots, block); }
  void tensors(const Slots& slots, double* block) override { read_slots(slots, block); }

  void scalar(const std::string& key, const Dtype& dtype, std::uint64_t& bits) override {
    const std::string_view bytes = numbers(key, dtype, 0);
    if (!bytes.empty()) bits = bits_at(bytes, 0, dtype.bytes);
  }
  void series(const std::string& key, std::vector<double>& values) override {
    const std::string_view bytes = numbers(key, f64, 1);
    values.resize(bytes.size() / f64.bytes);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = TAUTNN_BIT_CAST(double, bits_at(bytes, i, f64.bytes));
    }
  }
  void names(std::string_view list_name, Names& list) override {
    list = read_names(file_, list_name);
  }
  void constant(std::string_view name, std::string_view value) override {
    const std::string_view found = own_entry(file_, name);
    if (found == value) return;
    problems_.push_back(text(name, ": expected ", in_quotes(value), ", found ", in_quotes(found)));
  }
  void optional_constant(std::string_view name, std::string_view value) override {
    if (!own_entry(file_, name).empty()) constant(name, value);
  }
  void network(const LayerCalls& calls) override {
    std::string difference = network_difference(calls, read_calls(file_), Agreement::training);
    if (!difference.empty()) problems_.push_back(std::move(difference));
  }

 private:
  explicit ArchiveReader(TensorFile file) : file_(std::move(file)) {}

  void report(std::string_view key, std::string_view problem) {
    problems_.push_back(text(in_quotes(key), ": ", problem));
  }

  const Entry* find(const std::string& key) {
    const auto found = file_.header.tensors.find(key);
    if (found != file_.header.tensors.end()) return *used_.insert(&found->second).first;
    report(key, "is missing from the file");
    return nullptr;
  }

  std::string_view numbers(const std::string& key, const Dtype& dtype, std::size_t rank) {
    const Entry* entry = find(key);
    if (entry == nullptr) return {};
    if (entry->dtype == dtype.name && entry->shape.size() == rank) return file_.bytes_of(*entry);
    report(key, text("expected ", dtype.name, " of rank ", rank, ", found ",
                     in_quotes(entry->dtype), " of shape ", shape_text(entry->shape)));
    return {};
  }

  template <class T>
  void read_slots(const Slots& slots, T* block) {
    for (const Slot& slot : slots) {
      const Entry* entry = slot.state.role == Role::derived ? nullptr : find(slot.key);
      if (entry == nullptr) continue;
      const std::string problem = read_entry(file_, *entry, slot, block);
      if (!problem.empty()) report(slot.key, problem);
    }
  }

  TensorFile file_;
  std::set<const Entry*> used_;
  Problems problems_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
