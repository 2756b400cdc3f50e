#include <sstream>

#include "importer/onnx/file.hpp"
#include "importer/writer/names.hpp"

namespace tautnn::importer::onnx {
namespace {

std::vector<std::string> split(const std::string& whole, char separator) {
  std::vector<std::string> parts;
  std::istringstream in{whole};
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

/// "/body/body.0/conv/Conv" is in "body.0.conv": a numbered module repeats the one around it.
std::string traced_path(std::vector<std::string> parts) {
  parts.pop_back();
  std::vector<std::string> path;
  for (const std::string& part : parts) {
    if (!path.empty() && part.starts_with(path.back() + ".")) path.pop_back();
    if (!part.empty()) path.push_back(part);
  }
  return joined_text(path, ".");
}

/// "model/dense_1/Tensordot/MatMul" is in "dense_1": TensorFlow's own operations have capitals.
std::string keras_layer(std::vector<std::string> parts) {
  do {
    parts.pop_back();
  } while (parts.size() > 1 && !parts.back().empty() &&
           ((parts.back()[0] >= 'A' && parts.back()[0] <= 'Z') || parts.back() == "batchnorm"));
  return parts.back();
}

}  // namespace

Origin origin_of(const Operation& operation, const std::string& name_scopes) {
  // ['', 'body', 'body.0', 'linear'] ends in the module and the node.
  const std::vector<std::string> quoted = split(name_scopes, '\'');
  if (quoted.size() >= 5) return {quoted[quoted.size() - 4], true};

  const std::string name = operation.name.substr(0, operation.name.find_first_of(";:"));
  const std::vector<std::string> parts = split(name, '/');
  if (parts.size() > 1) return {name[0] == '/' ? traced_path(parts) : keras_layer(parts)};
  // Exporters make up names such as "Gemm_3", "Times212" and "node_linear".
  const bool is_made_up =
      name.empty() || name.starts_with(operation.type) || name.starts_with("node") ||
      (name[0] >= 'A' && name[0] <= 'Z' && name.back() >= '0' && name.back() <= '9');
  return {is_made_up ? "" : snake_case(name)};
}

}  // namespace tautnn::importer::onnx
