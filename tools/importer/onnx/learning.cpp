// The operators of ai.onnx.ml that scikit-learn's networks and linear models become.
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

using Holds = Attribute::Holds;

Value reals(Call& call, const char* name) {
  Value list = vector_of(call.attribute(name, Holds::reals).numbers);
  list.name = name;
  return list;
}

Value scaler(Call& call) {
  const Value offset = reals(call, "offset"), scale = reals(call, "scale");
  const Value y = (as(Type::real, call[0]) - offset) * scale;
  return reshape(y, call[0].shape);
}

Value normalizer(Call& call) {
  const std::string norm = call.choice("norm", {"MAX", "L1", "L2"});
  const Value x = as(Type::real, call[0]);
  const Dims row{axis_in(-1, x.rank())};
  const Value size = norm == "MAX"  ? reduce("amax", x, row, true)
                     : norm == "L1" ? reduce("sum", map("abs", {x}), row, true)
                                    : map("sqrt", {reduce("sum", map("square", {x}), row, true)});
  return x / map("where", {map("==", {size, 0.0}), 1.0, size});
}

/// `labels[indices]` along the last axis.
Value looked_up(const Value& labels, const Value& indices) {
  const std::size_t axis = axis_in(-1, labels.rank());
  const bool are_positions = labels.is_constant() && labels.rank() == 1 &&
                             *labels.numbers == *positions_up_to(labels.size()).numbers;
  return are_positions ? as(labels.type, indices) : gathered(labels, axis, indices);
}

Value array_feature_extractor(Call& call) {
  const Value y = looked_up(call.of_any_type(0), reshape(call[1], {call[1].size()}));
  return reshape(y, with_rank(y.shape, 2));
}

Value class_labels(Call& call, const char* integers) {
  if (call.has(integers))
    return vector_of(call.attribute(integers, Holds::integers).numbers, Type::whole);
  return as(Type::text,
            positions_up_to(call.attribute("classlabels_strings", Holds::texts).texts.size()));
}

/// Its maps stay rows, in the order of its labels.
Value zip_map(Call& call) {
  class_labels(call, "classlabels_int64s");
  return call[0];
}

Value linear_scores(Call& call, std::size_t count) {
  const Value weights = reals(call, "coefficients");
  const Value x = as(Type::real, reshape(call[0], with_rank(call[0].shape, 2)));
  const Value product = matmul(x, transpose(reshape(weights, {count, x.shape.back()}), 0, 1));
  return call.has("intercepts") ? product + reshape(reals(call, "intercepts"), {count}) : product;
}

Value linear_regressor(Call& call) {
  call.choice("post_transform", {"NONE"});
  return linear_scores(call, to_sizes({call.integer("targets", 1)}, "targets", 1)[0]);
}

Values linear_classifier(Call& call) {
  const std::string transform = call.choice("post_transform", {"NONE", "SOFTMAX", "LOGISTIC"});
  call.flag("multi_class");  // It says how the model was trained, which the transform reflects.
  const Value labels = class_labels(call, "classlabels_ints");
  const Value scores = linear_scores(call, labels.size());
  const std::size_t axis = scores.rank() - 1;
  const Value label = looked_up(labels, reduce("argmax", scores, {axis}, false));
  if (transform == "NONE") return {label, scores};
  return {label,
          transform == "SOFTMAX" ? softmax("softmax", scores, axis) : map("sigmoid", {scores})};
}

}  // namespace

Operators learning_operators() {
  return {
      {"ArrayFeatureExtractor", array_feature_extractor},
      {"LinearClassifier", linear_classifier},
      {"LinearRegressor", linear_regressor},
      {"Normalizer", normalizer},
      {"Scaler", scaler},
      {"ZipMap", zip_map},
  };
}

}  // namespace tautnn::importer::onnx
