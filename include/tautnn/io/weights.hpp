// Saves and loads a model as a safetensors file with the keys and layouts of PyTorch's state_dict.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include "tautnn/io/state_dict.hpp"
#include "tautnn/runtime/model.hpp"
#include "tautnn/support/file.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// Every tensor of the block that a View points at.
template <class Net>
Slots slots_of() {
  static_cast<void>(&find_tensor<Net>);  // It rejects keys that were cut short.
  Slots slots;
  for (const StoredTensor& tensor : layout<Net>.tensors) {
    slots.push_back({tensor_keys<Net>[slots.size()].characters, tensor.state, tensor.offset});
  }
  return slots;
}

template <class Backend, class Pointer>
auto host_copy(Pointer values, std::size_t size) {
  return Backend::read(values, size,
                       [&]<class T>(const T* host) { return std::vector<T>(host, host + size); });
}

/// Throws unless the tensors that were derived from a file's weights are finite.
template <class T>
void check_derived(const TensorFile& file, const Slots& slots, const T* block) {
  Problems problems;
  for (const Slot& slot : slots) {
    if (slot.state.role == Role::derived) check_finite(slot, block, problems);
  }
  refuse_misfit(file.name, problems);
}

// These two do not depend on the network, so compiled_once.hpp can keep them out of most files.

template <class T>
void save_block(const Slots& slots, const T* block, const std::filesystem::path& path,
                const Metadata& metadata) {
  TensorFileWriter writer;
  write_metadata(writer, metadata);
  write_tensors(writer, slots, block, path_text(path));
  write_file(path, writer.bytes(path_text(path)));
}

template <class T, class Source>
LoadResult load_block(const Slots& slots, T* block, const Source& source,
                      const LoadOptions& options, void (*derive_in)(T*)) {
  TensorFile file{source, parse_json<>};
  LoadResult result = read_tensors(file, slots, block, options);
  derive_in(block);
  check_derived(file, slots, block);
  return result;
}

template <class Net, class T>
void derive_on_host(T* block) {
  derive<Net, Cpu::Engine>(WholeWeights<Net, T*>{block});
}

template <class Source, class Net, class T, class Backend>
LoadResult load_from(const Source& source, Model<Net, T, Backend>& model,
                     const LoadOptions& options) {
  std::vector<T> block = host_copy<Backend>(model.data(), weight_count<Net>);
  LoadResult result =
      load_block(slots_of<Net>(), block.data(), source, options, derive_on_host<Net, T>);
  model.set_weights(std::span<const T, weight_count<Net>>{block});
  return result;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io

namespace tautnn::inline TAUTNN_TARGET {

/// Writes a Model or View as a file that PyTorch loads with `strict=True`. Whatever goes wrong,
/// a previous file stays whole. Throws `Error` for non-finite weights and for a failed write.
template <class Net, class T, class Backend>
void save(const View<Net, T, Backend>& model, const std::filesystem::path& path,
          const Metadata& metadata = {}) {
  Backend::read(model.data(), weight_count<Net>, [&](const T* host) {
    detail::io::save_block(detail::io::slots_of<Net>(), host, path, metadata);
  });
}

/// The same with the feature, target and class names of a data set.
template <class Net, class T, class Backend>
void save(const View<Net, T, Backend>& model, const std::filesystem::path& path,
          const detail::io::HasNames auto& data) {
  save(model, path, detail::io::names_of(data));
}

/// Reads a file of `save`, `save_checkpoint` or `safetensors.torch.save_file`. If anything is wrong
/// it throws an `Error` that lists every wrong key, and leaves the model as it was.
template <class Net, class T, class Backend>
LoadResult load(Model<Net, T, Backend>& model, const std::filesystem::path& path,
                const LoadOptions& options = {}) {
  return detail::io::load_from(path, model, options);
}

/// The same for the bytes of a file, at any alignment.
template <class Net, class T, class Backend>
LoadResult load(Model<Net, T, Backend>& model, std::span<const std::byte> bytes,
                const LoadOptions& options = {}) {
  return detail::io::load_from(bytes, model, options);
}

template <class Net, class T, class Backend>
LoadResult load(Model<Net, T, Backend>& model, std::span<const unsigned char> bytes,
                const LoadOptions& options = {}) {
  return load(model, std::as_bytes(bytes), options);
}

}  // namespace tautnn::inline TAUTNN_TARGET
