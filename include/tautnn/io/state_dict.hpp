// Moves tensors between a block of host memory, as the engine lays it out, and a file, as PyTorch
// does. Nothing here depends on the network's type.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/io/keys.hpp"
#include "tautnn/io/metadata.hpp"
#include "tautnn/io/tensor_order.hpp"
#include "tautnn/weights/named.hpp"

namespace tautnn {

/// The names that a file holds, and what `.strict = false` let pass.
struct LoadResult : Metadata {
  /// The model's keys that the file lacks. Their tensors keep their values.
  std::vector<std::string> missing_keys{};
  /// The file's keys that the model lacks.
  std::vector<std::string> unexpected_keys{};
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// A tensor's key, and its place in a block.
struct Slot {
  std::string key;
  State state;
  std::size_t offset;
};

using Slots = std::vector<Slot>;
using Problems = std::vector<std::string>;

/// What a checkpoint holds beside the weights has keys that start with this.
inline constexpr std::string_view checkpoint_prefix = "checkpoint/";

template <class T>
inline constexpr const Dtype& dtype_of = sizeof(T) == 4 ? f32 : f64;

/// Whether a number in memory has the bytes that it has in a file.
inline constexpr bool little_endian = std::endian::native == std::endian::little;

/// Adds a problem if the tensor holds a NaN or infinity.
template <class T>
void check_finite(const Slot& slot, const T* block, Problems& problems) {
  if (math::all_finite(block + slot.offset, slot.state.size())) return;
  const char* problem = "holds a NaN or infinity";
  if (slot.state.role == Role::derived) {
    problem = "is not finite when computed from its layer's tensors; is a variance negative?";
  } else if (slot.state.init.kind == Init::Kind::unfitted) {
    problem = "is not fitted; call fit_scalers(model, training_data) first";
  }
  problems.push_back(text(in_quotes(slot.key), ": ", problem));
}

/// Throws, with every tensor that is not finite, so that `file` is never replaced by a useless one.
template <class T>
void refuse_non_finite(const Slots& slots, const T* block, std::string_view file) {
  Problems problems;
  for (const Slot& slot : slots) check_finite(slot, block, problems);
  fail_if_any(text(file, " was not written"), problems);
}

/// The writer reads `block` later, so that must last.
template <class T>
void write_tensors(TensorFileWriter& writer, const Slots& slots, const T* block,
                   std::string_view file) {
  refuse_non_finite(slots, block, file);
  for (const Slot& slot : slots) {
    const State& state = slot.state;
    const T* const values = block + slot.offset;
    const std::span<const std::size_t> shape{state.shape.begin(), state.shape.rank};
    if (state.role == Role::counter) {
      writer.add(slot.key, i64, shape, [&](std::size_t) {
        return static_cast<std::uint64_t>(element_at(state, values, 0));
      });
    } else if (state.role != Role::derived) {
      writer.add_later(slot.key, dtype_of<T>, shape, [state, values](const auto& put) {
        Bands<T>{state}.read(values, [&](std::span<const T> band) {
          if (little_endian)
            return put({reinterpret_cast<const char*>(band.data()), band.size_bytes()});
          std::string bytes;
          for (const T value : band)
            append_little_endian(bytes, static_cast<std::uint64_t>(math::to_bits(value)),
                                 sizeof(T));
          put(bytes);
        });
      });
    }
  }
}

/// Converts the entry's elements from number `first` on, and returns what is wrong with them.
template <class T>
std::string read_values(TensorFile& file, const Entry& entry, const Dtype& dtype, std::size_t first,
                        std::span<T> to, double lowest, double highest) {
  std::string bytes(to.size() * dtype.bytes, '\0');
  file.copy(entry, first * dtype.bytes, std::as_writable_bytes(std::span{bytes}));
  for (std::size_t i = 0; i < to.size(); ++i) {
    const std::optional<double> value = finite_value(dtype, bits_at(bytes, i, dtype.bytes));
    if (!value) return text("element ", first + i, " is a NaN or infinity");
    if (*value < lowest || *value > highest)
      return text("element ", first + i, " is ", *value, ", which is out of range");
    to[i] = static_cast<T>(*value);
  }
  return {};
}

/// Returns what is wrong with `entry`, in which case the slot may be partly written.
template <class T>
std::string read_entry(TensorFile& file, const Entry& entry, const Slot& slot, T* block) {
  const State& state = slot.state;
  if (!std::equal(entry.shape.begin(), entry.shape.end(), state.shape.begin(), state.shape.end())) {
    return text("expected shape ", shape_text(state.shape), ", found ", shape_text(entry.shape));
  }
  const Dtype* dtype = find_dtype(entry.dtype);
  if (dtype == nullptr) {
    return text("expected F32, F64, F16, BF16 or I64, found ", in_quotes(entry.dtype));
  }
  T* const stored = block + slot.offset;
  std::string problem;
  if (state.role == Role::counter) {
    double count = 0;
    problem = read_values(file, entry, *dtype, 0, std::span{&count, 1}, 0,
                          double{counter_base * counter_base - 1});
    for (std::size_t i = 0; i < state.size(); ++i)
      stored[i] = static_cast<T>(stored_value(state, [&](std::size_t) { return count; }, i));
    return problem;
  }
  Bands<T>{state}.write(stored, [&](std::size_t first, std::span<T> band) {
    if (little_endian && dtype == &dtype_of<T>) {
      file.copy(entry, first * sizeof(T), std::as_writable_bytes(band));
      if (math::all_finite(band.data(), band.size())) return true;
    }
    constexpr double highest = std::numeric_limits<T>::max();
    problem = read_values(file, entry, *dtype, first, band, -highest, highest);
    return problem.empty();
  });
  return problem;
}

/// A slot, with the file's key and tensor for it.
struct Match {
  const Slot* slot = nullptr;
  const std::string* key = nullptr;
  const Entry* entry = nullptr;
};

/// Pairs slots with the file's tensors, and lists the keys that are left over in `result`.
inline std::vector<Match> match_keys(const Header& header, const Slots& slots,
                                     const LoadOptions& options, LoadResult& result,
                                     Problems& problems) {
  KeyTranslator::Keys keys;
  for (const Slot& slot : slots) {
    if (slot.state.role != Role::derived) keys.insert(slot.key);
  }
  KeyTranslator translator{keys, options};
  std::map<std::string, Match, std::less<>> found;
  for (const auto& [key, entry] : header.tensors) {
    const std::string own = translator.translate(key);
    if (translator.skips(own)) continue;
    if (!keys.contains(own)) {
      if (!key.starts_with(checkpoint_prefix)) result.unexpected_keys.push_back(key);
    } else if (const auto [other, is_new] = found.emplace(own, Match{nullptr, &key, &entry});
               !is_new) {
      problems.push_back(text(in_quotes(key), ": stands for ", in_quotes(own), ", and so does ",
                              in_quotes(*other->second.key)));
    }
  }

  std::vector<Match> matches;
  for (const Slot& slot : slots) {
    if (slot.state.role == Role::derived || translator.skips(slot.key)) continue;
    if (const auto match = found.find(slot.key); match != found.end()) {
      matches.push_back({&slot, match->second.key, match->second.entry});
    } else if (!is_batch_count(slot.state)) {
      result.missing_keys.push_back(slot.key);
    }
  }
  translator.report_unused(problems);
  // Otherwise a wrong file would pass for a partial one.
  if (options.strict || matches.empty()) {
    for (const std::string& key : result.missing_keys) {
      problems.push_back(in_quotes(key) + ": is missing from the file");
    }
    for (const std::string& key : result.unexpected_keys) {
      problems.push_back(in_quotes(key) + ": is not in the model");
    }
  }
  return matches;
}

inline void refuse_misfit(std::string_view file, const Problems& problems) {
  fail_if_any(text(file, " does not fit, and nothing was loaded"), problems);
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
