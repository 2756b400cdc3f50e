// Puts tensors and metadata together as the bytes of a safetensors file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/io/safetensors/header.hpp"
#include "tautnn/support/error.hpp"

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
    std::size_t count = 1;
    for (const std::size_t extent : shape) count *= extent;
    Added& tensor = tensors_.emplace_back(Added{std::string{key}, &dtype, shape_text(shape)});
    tensor.bytes.reserve(count * dtype.bytes);
    for (std::size_t i = 0; i < count; ++i)
      append_little_endian(tensor.bytes, bits(i), dtype.bytes);
  }

  /// Wider types come first and the header is padded, so every tensor is aligned.
  std::string bytes(std::string_view file) const {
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
               tensor->shape, R"(,"data_offsets":[)", end, ", ", end + tensor->bytes.size(), "]}");
      end += tensor->bytes.size();
    }
    header += '}';
    header.append((8 - header.size() % 8) % 8, ' ');
    if (header.size() > max_header_bytes) {
      fail(file, " was not written: a header has at most ", max_header_bytes,
           " bytes, but the keys and names take ", header.size());
    }

    std::string all;
    all.reserve(prefix_bytes + header.size() + end);
    append_little_endian(all, header.size(), prefix_bytes);
    all += header;
    for (const Added* tensor : in_order) all += tensor->bytes;
    return all;
  }

 private:
  struct Added {
    std::string key;
    const Dtype* dtype;
    std::string shape;
    std::string bytes{};
  };

  std::vector<Added> tensors_;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io
