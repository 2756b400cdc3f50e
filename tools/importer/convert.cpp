#include "importer/convert.hpp"

#include <algorithm>

#include "importer/onnx/reader.hpp"
#include "importer/passes/passes.hpp"

namespace tautnn::importer {
namespace {

bool are_equal(const Network& a, const Network& b) {
  return a.code == b.code && std::equal(a.tensors.begin(), a.tensors.end(), b.tensors.begin(),
                                        b.tensors.end(), [](const auto& x, const auto& y) {
                                          return *x.second.numbers == *y.second.numbers;
                                        });
}

Network network_of(const onnx::File& file, const Options& options) {
  const onnx::Inputs inputs = onnx::resolve_inputs(file.body, options);
  const auto graph_at = [&](std::size_t length) {
    Graph graph = onnx::read_graph(file, inputs, options, length);
    run_passes(graph);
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
  const onnx::File file = onnx::read_file(model);
  return {network_of(file, options), file.data_files};
}

}  // namespace tautnn::importer
