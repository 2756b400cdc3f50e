#include "importer/convert.hpp"

#include <algorithm>

#include "importer/onnx/file.hpp"
#include "importer/passes/passes.hpp"
#include "importer/reader/bytes.hpp"
#include "importer/reader/reader.hpp"
#include "importer/tflite/file.hpp"

namespace tautnn::importer {
namespace {

bool are_equal(const Network& a, const Network& b) {
  return a.code == b.code && std::equal(a.tensors.begin(), a.tensors.end(), b.tensors.begin(),
                                        b.tensors.end(), [](const auto& x, const auto& y) {
                                          return *x.second.numbers == *y.second.numbers;
                                        });
}

Network network_of(const File& file, const Options& options) {
  const Inputs inputs = resolve_inputs(file.body, options);
  const auto graph_at = [&](std::size_t length) {
    Graph graph = read_graph(file, inputs, options, length);
    run_passes(graph);
    if (graph.is_int8 && length != none) fail("an int8 network cannot stream");
    return graph;
  };
  if (inputs.remedy.empty()) return write_network(graph_at(none));

  // A file may compute with its length. It does not if a short and a long one give one network.
  // Both are primes, so that no other size is likely to equal or divide them.
  constexpr std::size_t short_length = 211, long_length = 65'537;
  try {
    Network network = write_network(to_time_series(graph_at(short_length)));
    if (!are_equal(network, write_network(to_time_series(graph_at(long_length)))))
      fail("what it computes depends on that length");
    return network;
  } catch (const Error& error) {
    fail("it has a free size; fix it with ", inputs.remedy,
         ". That size cannot be the length of a TimeSeries, since ", error.what());
  }
}

}  // namespace

Converted convert(const std::filesystem::path& model, const Options& options) {
  const std::string bytes = read_model(model);
  const File file =
      tflite::has_identifier(bytes) ? tflite::parse(bytes) : onnx::parse(bytes, model);
  return {network_of(file, options), file.data_files};
}

}  // namespace tautnn::importer
