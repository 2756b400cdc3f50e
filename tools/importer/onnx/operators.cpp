#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

/// Before opset 7 these meant something else. The others at most had attributes that are refused.
bool was_different(const Operation& operation) {
  static const std::set<std::string> changed{
      "BatchNormalization", "Dropout", "GRU", "LSTM", "PRelu", "Selu", "Tile", "Upsample"};
  return changed.contains(operation.type);
}

/// What to do about the operators of ONNX Runtime's other ways to quantise.
const char* advice_for(const Operation& operation) {
  const std::string& type = operation.type;
  if (type == "QuantizeLinear" || type == "DequantizeLinear")
    return "; quantise to 8 bits, without UseQDQContribOps";
  if (type.starts_with("QLinear") || type == "QGemm" || type.starts_with("DynamicQuantize") ||
      type == "ConvInteger" || type == "MatMulInteger")
    return "; use quantize_static with QuantFormat.QDQ";
  return "";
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
         " is not supported", advice_for(operation));
  if (call.opset() < first_opset && was_different(operation))
    fail("it is only supported from opset ", first_opset, " on");
  return (*function)(call);
}

}  // namespace tautnn::importer::onnx
