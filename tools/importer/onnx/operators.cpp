#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

/// Before opset 7 these meant something else. The others at most had attributes that are refused.
bool was_different(const Operation& operation) {
  static const std::set<std::string> changed{
      "BatchNormalization", "Dropout", "GRU", "LSTM", "PRelu", "Selu", "Tile", "Upsample"};
  return changed.contains(operation.type);
}

}  // namespace

const Operators::mapped_type* find_operator(const std::string& type, const std::string& domain) {
  static const std::map<std::string, Operators> domains = [] {
    Operators usual = elementwise_operators();
    for (const auto more :
         {shape_operators, indexing_operators, reduction_operators, window_operators,
          resize_operators, sequence_operators, quantization_operators})
      usual.merge(more());
    return std::map<std::string, Operators>{{"", usual}, {"ai.onnx.ml", learning_operators()}};
  }();
  const auto found = domains.find(domain);
  if (found == domains.end() || !found->second.contains(type)) return nullptr;
  return &found->second.at(type);
}

Values convert(const Operation& operation, Call& call) {
  const auto* function = find_operator(operation.type, operation.domain);
  if (function == nullptr)
    fail("this operator", operation.domain.empty() ? "" : " of " + in_quotes(operation.domain),
         " is not supported");
  if (call.opset() < first_opset && was_different(operation))
    fail("it is only supported from opset ", first_opset, " on");
  return (*function)(call);
}

}  // namespace tautnn::importer::onnx
