// Saves and loads a model as a safetensors file with the keys and layouts of PyTorch's state_dict.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <type_traits>
#include <vector>

#include "tautnn/infer/model.hpp"
#include "tautnn/io/describe.hpp"
#include "tautnn/io/kept_names.hpp"
#include "tautnn/io/read_weights.hpp"
#include "tautnn/support/file.hpp"
#include "tautnn/support/path_text.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

template <class Backend, class Pointer>
auto host_copy(Pointer values, std::size_t size) {
  return Backend::read(values, size,
                       [&]<class T>(const T* host) { return std::vector<T>(host, host + size); });
}

// These two do not depend on the network, so compiled_once.hpp can keep them out of most files.

template <class T>
void save_block(const Description& network, const T* block, const std::filesystem::path& path,
                const Metadata& metadata) {
  TensorFileWriter writer;
  write_metadata(writer, metadata);
  write_calls(writer, network.calls);
  write_tensors(writer, network.tensors, block, path_text(path));
  writer.write(path);
}

/// `names` are the model's, before and after.
template <class T, class Source>
LoadResult load_block(const Description& network, const T* kept, T* block, Metadata& names,
                      const Source& source, const LoadOptions& options, void (*derive_in)(T*)) {
  TensorFile file{source, parse_json<>};
  LoadResult result = read_weights(file, network, kept, block, names, options);
  derive_in(block);
  check_derived(file, network.tensors, block);
  return result;
}

template <class Source>
Metadata metadata_of(const Source& source) {
  return read_metadata(TensorFile{source, parse_json<>});
}

template <class Net, class T>
void derive_on_host(T* block) {
  derive<Net, Cpu::Engine>(WholeWeights<Net, T*>{block});
}

template <class Source, class Net, class T, class Backend>
LoadResult load_from(const Source& source, Model<Net, T, Backend>& model,
                     const LoadOptions& options) {
  // The model changes only once the whole file has passed.
  const AlignedBuffer<T> block{weight_count<Net>, false};
  Metadata names = names_kept_by(model);
  LoadResult result = Backend::read(model.data(), weight_count<Net>, [&](const T* kept) {
    return load_block(describe<Net>(), kept, block.data(), names, source, options,
                      derive_on_host<Net, T>);
  });
  model.set_weights(std::span<const T, weight_count<Net>>{block.data(), weight_count<Net>});
  keep_names_in(model, names);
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
    detail::io::save_block(detail::io::describe<Net>(), host, path, metadata);
  });
}

/// A Model adds the names that came with its weights, for each list that `metadata` lacks.
template <class Net, class T, class Backend>
void save(const Model<Net, T, Backend>& model, const std::filesystem::path& path,
          const Metadata& metadata = {}) {
  save(static_cast<const View<Net, T, Backend>&>(model), path,
       detail::io::completed(metadata, detail::io::names_kept_by(model)));
}

/// The same with the feature, target and class names of a data set.
template <class Network, detail::io::HasOwnNames Data>
void save(const Network& model, const std::filesystem::path& path, const Data& data) {
  save(model, path, detail::names_of(data));
}

/// The names and the encoding in a file, without its weights: to choose a network by them, say.
template <class Path = std::filesystem::path>
Metadata load_metadata(const std::type_identity_t<Path>& path) {
  return detail::io::metadata_of(path);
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
