// Opens a safetensors file, on disk or in memory, and reads its tensors one at a time.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "tautnn/io/safetensors/header.hpp"
#include "tautnn/support/error.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// Element `index` of little-endian numbers of `size` bytes each, at any alignment.
inline std::uint64_t bits_at(std::string_view bytes, std::size_t index, std::size_t size) {
  std::uint64_t bits = 0;
  for (std::size_t i = size; i-- > 0;) {
    bits = bits << 8 | static_cast<unsigned char>(bytes[index * size + i]);
  }
  return bits;
}

/// The number that `bits` stand for, or nothing for a NaN or infinity.
inline std::optional<double> finite_value(const Dtype& dtype, std::uint64_t bits) {
  if (&dtype == &i64) return static_cast<double>(static_cast<std::int64_t>(bits));
  if ((bits & dtype.exponent_bits) == dtype.exponent_bits) return std::nullopt;
  if (&dtype == &f64) return TAUTNN_BIT_CAST(double, bits);
  if (&dtype != &f16) {
    return TAUTNN_BIT_CAST(float, static_cast<std::uint32_t>(&dtype == &bf16 ? bits << 16 : bits));
  }
  const auto exponent = static_cast<int>(bits >> 10 & 0x1F);
  const auto fraction = static_cast<double>(bits & 0x3FF);
  const double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

/// The header is checked before any tensor is read, and a tensor is read only when asked for.
class TensorFile {
 public:
  TensorFile(const std::filesystem::path& path, JsonParser parser)
      : name(path_text(path)), parse(parser), stream_(path, std::ios::binary) {
    std::error_code error;
    if (std::filesystem::is_directory(path, error))
      error = make_error_code(std::errc::is_a_directory);
    if (error || !stream_) fail("cannot read \"", name, "\"", error ? ": " + error.message() : "");
    const std::streamoff size = stream_.seekg(0, std::ios::end).tellg();
    if (size < 0) fail(name, ": expected a file, found a pipe; load its bytes from memory");
    start(static_cast<std::uint64_t>(size));
  }

  TensorFile(std::span<const std::byte> bytes, JsonParser parser)
      : name("the file in memory"),
        parse(parser),
        memory_(reinterpret_cast<const char*>(bytes.data()), bytes.size()) {
    start(bytes.size());
  }

  /// What messages call the file.
  std::string name;
  JsonParser parse;
  Header header;

  /// Valid until the next call.
  std::string_view bytes_of(const Entry& entry) {
    return read(data_start_ + entry.offsets[0], entry.offsets[1] - entry.offsets[0]);
  }

  /// Fills `to` with the entry's bytes from number `first` on.
  void copy(const Entry& entry, std::size_t first, std::span<std::byte> to) {
    copy(data_start_ + entry.offsets[0] + first, reinterpret_cast<char*>(to.data()), to.size());
  }

 private:
  void copy(std::uint64_t first, char* to, std::size_t size) {
    if (!stream_.is_open()) {
      memory_.copy(to, size, static_cast<std::size_t>(first));
    } else if (!stream_.seekg(static_cast<std::streamoff>(first))
                    .read(to, static_cast<std::streamsize>(size))) {
      fail(name, ": cannot read ", size, " bytes from byte ", first);
    }
  }

  std::string_view read(std::uint64_t first, std::uint64_t count) {
    const auto size = static_cast<std::size_t>(count);
    if (!stream_.is_open()) return memory_.substr(static_cast<std::size_t>(first), size);
    buffer_.resize(size);
    copy(first, buffer_.data(), size);
    return buffer_;
  }

  void start(std::uint64_t size) {
    if (size < prefix_bytes) {
      fail(name, ": expected a safetensors file, found only ", size, " bytes");
    }
    const std::string_view prefix = read(0, prefix_bytes);
    const std::uint64_t header_bytes = bits_at(prefix, 0, prefix_bytes);
    if (header_bytes > max_header_bytes) reject_prefix(prefix, header_bytes);
    data_start_ = prefix_bytes + header_bytes;
    if (data_start_ > size) {
      // An archive's first bytes can pass for a size below the limit.
      reject_pickle(prefix);
      fail(name, " is truncated: expected a header of ", header_bytes, " bytes, found ",
           size - prefix_bytes);
    }
    header = read_header(read(prefix_bytes, header_bytes), size - data_start_, name, parse);
  }

  [[noreturn]] void reject_prefix(std::string_view prefix, std::uint64_t header_bytes) const {
    reject_pickle(prefix);
    if (prefix == "version ") {
      fail(name, ": expected a safetensors file, found a Git LFS pointer; run `git lfs pull`");
    }
    fail(name, ": expected a safetensors file, whose header has at most ", max_header_bytes,
         " bytes, but its first 8 bytes give a size of ", header_bytes);
  }

  /// torch.save writes a zip archive, or in its older form a bare pickle.
  void reject_pickle(std::string_view prefix) const {
    const bool is_pickle =
        prefix[0] == '\x80' && prefix[1] <= 5 && prefix[1] >= 2 && prefix[3] != 0;
    if (!is_pickle && !prefix.starts_with("PK\3\4")) return;
    fail(name, ": expected a safetensors file, found a pickle as torch.save writes it. ",
         "Convert it in Python:\n  import torch, safetensors.torch; ",
         "safetensors.torch.save_file(torch.load(",
         in_quotes(stream_.is_open() ? name : "model.pt"),
         R"(, map_location="cpu", weights_only=True), "model.safetensors"))");
  }

  std::ifstream stream_;
  std::string_view memory_;
  std::string buffer_;
  std::uint64_t data_start_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
