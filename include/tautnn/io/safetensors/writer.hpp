// Puts tensors and metadata together as the bytes of a safetensors file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tautnn/io/safetensors/header.hpp"
#include "tautnn/support/error.hpp"
#include "tautnn/support/file.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

inline void append_little_endian(std::string& bytes, std::uint64_t bits, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(bits >> 8 * i & 0xFF);
}

class TensorFileWriter {
 public:
  /// Hugging Face's loaders look for "format".
  TextMap metadata{{"format", "pt"}};

  /// `bits(i)` is element `i`, in row-major order.
  template <class Bits>
  void add(std::string_view key, const Dtype& dtype, std::span<const std::size_t> shape,
           const Bits& bits) {
    const std::size_t count = count_of(shape);
    std::string bytes;
    bytes.reserve(count * dtype.bytes);
    for (std::size_t i = 0; i < count; ++i) append_little_endian(bytes, bits(i), dtype.bytes);
    add_later(key, dtype, shape, holding(std::move(bytes)));
  }

  /// `content` runs when the file is written, or at `settle`.
  void add_later(std::string_view key, const Dtype& dtype, std::span<const std::size_t> shape,
                 Content content) {
    tensors_.push_back({std::string{key}, &dtype, shape_text(shape), count_of(shape) * dtype.bytes,
                        std::move(content)});
  }

  /// Copies the bytes of every tensor so far, whose sources may then end.
  void settle() {
    for (; settled_ < tensors_.size(); ++settled_) {
      Added& tensor = tensors_[settled_];
      tensor.content = holding(joined(tensor.content, tensor.size));
    }
  }

  void write(const std::filesystem::path& path) const {
    write_file_in_pieces(path, content(path_text(path)));
  }

  std::string bytes(std::string_view file) const { return joined(content(file), 0); }

 private:
  struct Added {
    std::string key;
    const Dtype* dtype;
    std::string shape;
    std::size_t size;
    Content content;
  };

  static std::size_t count_of(std::span<const std::size_t> shape) {
    std::size_t count = 1;
    for (const std::size_t extent : shape) count *= extent;
    return count;
  }

  static Content holding(std::string bytes) {
    return [held = std::move(bytes)](const auto& put) { put(held); };
  }

  static std::string joined(const Content& content, std::size_t expected_size) {
    std::string all;
    all.reserve(expected_size);
    content([&](std::string_view bytes) { all += bytes; });
    return all;
  }

  /// Wider types come first and the header is padded, so every tensor is aligned.
  Content content(std::string_view file) const {
    std::vector<const Added*> in_order;
    for (const std::size_t width : {8U, 4U, 2U, 1U}) {
      for (const Added& tensor : tensors_) {
        if (tensor.dtype->bytes == width) in_order.push_back(&tensor);
      }
    }
    std::string header = "{" + in_quotes(metadata_key) + ":";
    for (const auto& [key, value] : metadata) {
      header += text(header.ends_with(':') ? "{" : ",", in_quotes(key), ":", in_quotes(value));
    }
    header += '}';
    std::size_t end = 0;
    for (const Added* tensor : in_order) {
      header +=
          text(",", in_quotes(tensor->key), R"(:{"dtype":")", tensor->dtype->name, R"(","shape":)",
               tensor->shape, R"(,"data_offsets":[)", end, ", ", end + tensor->size, "]}");
      end += tensor->size;
    }
    header += '}';
    header.append((8 - header.size() % 8) % 8, ' ');
    if (header.size() > max_header_bytes) {
      fail(file, " was not written: a header has at most ", max_header_bytes,
           " bytes, but the keys and names take ", header.size());
    }

    std::string start;
    append_little_endian(start, header.size(), prefix_bytes);
    return [front = start + header, in_order](const auto& put) {
      put(front);
      for (const Added* tensor : in_order) tensor->content(put);
    };
  }

  std::vector<Added> tensors_;
  std::size_t settled_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
