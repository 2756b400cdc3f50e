#include "importer/onnx/file.hpp"

#include <google/protobuf/unknown_field_set.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <charconv>

#include "importer/onnx/operators.hpp"
#include "importer/reader/bytes.hpp"

namespace tautnn::importer::onnx {
namespace {

namespace fs = std::filesystem;
namespace proto = ::ONNX_NAMESPACE;
using Data = proto::TensorProto;

const Format* format_of(std::int64_t data_type) {
  static const std::map<std::int64_t, Format> formats{
      {Data::FLOAT, format<float>(Type::real)},
      {Data::DOUBLE, format<double>(Type::real)},
      {Data::FLOAT16, format<std::uint16_t>(Type::half, from_half)},
      {Data::BFLOAT16, format<std::uint16_t>(Type::half, from_brain_float)},
      {Data::INT32, format<std::int32_t>(Type::whole)},
      {Data::INT64, format<std::int64_t>(Type::whole)},
      {Data::INT8, format<std::int8_t>(Type::int8)},
      {Data::INT16, format<std::int16_t>(Type::wrapping)},
      {Data::UINT8, format<std::uint8_t>(Type::uint8)},
      {Data::UINT16, format<std::uint16_t>(Type::wrapping)},
      {Data::UINT32, format<std::uint32_t>(Type::wrapping)},
      {Data::UINT64, format<std::uint64_t>(Type::wrapping)},
      {Data::BOOL, format<std::uint8_t>(Type::boolean)},
  };
  const auto found = formats.find(data_type);
  return found == formats.end() ? nullptr : &found->second;
}

template <class List>
Numbers numbers_in(const List& list) {
  return {list.begin(), list.end()};
}

Numbers typed_numbers(const Data& data) {
  switch (data.data_type()) {
    case Data::FLOAT:
      return numbers_in(data.float_data());
    case Data::DOUBLE:
      return numbers_in(data.double_data());
    case Data::INT64:
      return numbers_in(data.int64_data());
    case Data::UINT32:
    case Data::UINT64:
      return numbers_in(data.uint64_data());
    default:
      return numbers_in(data.int32_data());
  }
}

/// ONNX 1.16 added `metadata_props` to nodes, as field 9. Older classes keep it as unknown bytes.
template <class Message>
std::vector<proto::StringStringEntryProto> metadata_of(const Message& node) {
  if constexpr (requires { node.metadata_props(); }) {
    return {node.metadata_props().begin(), node.metadata_props().end()};
  } else {
    std::vector<proto::StringStringEntryProto> entries;
    for (int i = 0; i < node.unknown_fields().field_count(); ++i) {
      const auto& field = node.unknown_fields().field(i);
      if (field.number() == 9 &&
          field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
        entries.emplace_back().ParseFromString(field.length_delimited());
    }
    return entries;
  }
}

Declaration declaration_of(const proto::ValueInfoProto& info) {
  const auto& tensor = info.type().tensor_type();
  Declaration declared{info.name(), type_from(tensor.elem_type()), {}};
  if (!tensor.has_shape()) return declared;
  std::vector<Dimension>& shape = declared.shape.emplace();
  for (const auto& dim : tensor.shape().dim()) {
    // Some exporters write a free size as -1, or call each one "?".
    const bool is_fixed = dim.has_dim_value() && dim.dim_value() >= 0;
    shape.push_back({is_fixed ? to_size(dim.dim_value()) : none,
                     dim.dim_param() == "?" ? "" : dim.dim_param()});
  }
  return declared;
}

class Reader {
 public:
  explicit Reader(const fs::path& model)
      : folder_(fs::canonical(fs::absolute(model).parent_path())) {}

  Body body_of(const proto::GraphProto& graph) {
    nodes_ += to_size(graph.node_size());
    if (nodes_ > limits::file_nodes) fail("it is over the limit of ", limits::file_nodes, " nodes");
    if (graph.sparse_initializer_size() > 0) fail("sparse weights are not supported");
    Body body;
    for (const Data& data : graph.initializer()) {
      if (!body.constants.emplace(data.name(), constant_of(data)).second)
        fail("two weights have the name ", in_quotes(data.name()));
    }
    for (const auto& info : graph.input()) body.inputs.push_back(declaration_of(info));
    for (const auto& info : graph.output()) body.outputs.push_back(declaration_of(info));
    for (const auto& node : graph.node()) body.operations.push_back(operation_of(node));
    return body;
  }

  const std::set<fs::path>& data_files() const { return data_files_; }

 private:
  Operation operation_of(const proto::NodeProto& node) {
    Operation operation{.name = node.name(),
                        .type = node.op_type(),
                        .domain = node.domain() == "ai.onnx" ? "" : node.domain(),
                        .inputs = {node.input().begin(), node.input().end()},
                        .outputs = {node.output().begin(), node.output().end()},
                        .attributes = {}};
    for (const auto& attribute : node.attribute()) {
      if (!operation.attributes.emplace(attribute.name(), attribute_of(attribute)).second)
        fail("the node ", in_quotes(node.name()), " has ", in_quotes(attribute.name()), " twice");
    }
    std::string name_scopes;
    for (const auto& entry : metadata_of(node)) {
      if (entry.key() == "pkg.torch.onnx.name_scopes") name_scopes = entry.value();
    }
    operation.origin = origin_of(operation, name_scopes);
    return operation;
  }

  Attribute attribute_of(const proto::AttributeProto& given) {
    using Holds = Attribute::Holds;
    switch (given.type()) {
      case proto::AttributeProto::INT:
        return {Holds::integers, {static_cast<double>(given.i())}};
      case proto::AttributeProto::INTS:
        return {Holds::integers, numbers_in(given.ints())};
      case proto::AttributeProto::FLOAT:
        return {Holds::reals, {given.f()}};
      case proto::AttributeProto::FLOATS:
        return {Holds::reals, numbers_in(given.floats())};
      case proto::AttributeProto::STRING:
        return {.holds = Holds::texts, .texts = {given.s()}};
      case proto::AttributeProto::STRINGS:
        return {.holds = Holds::texts, .texts = {given.strings().begin(), given.strings().end()}};
      case proto::AttributeProto::TENSOR:
        return {.holds = Holds::tensor, .tensor = constant_of(given.t())};
      case proto::AttributeProto::GRAPH:
        return {.holds = Holds::graph, .graph = std::make_shared<Body>(body_of(given.g()))};
      default:
        return {};
    }
  }

  Value constant_of(const Data& data) try {
    Dims shape;
    for (const std::int64_t size : data.dims()) {
      if (size < 0) fail("it has a size of ", size);
      shape.push_back(to_size(size));
    }
    const std::size_t size = budget_.take(shape);
    if (data.data_type() == Data::STRING)
      return {make_tensor(shape, numbers_in(counting(to_size(data.string_data_size())))),
              Type::text};
    const Format* format = format_of(data.data_type());
    if (format == nullptr) return {filled({}, 0), Type::other};

    Numbers numbers = typed_numbers(data);
    const bool is_external = data.data_location() == Data::EXTERNAL;
    if (is_external || data.has_raw_data()) {
      numbers = format->numbers_in(
          is_external ? external(data, size * format->bytes) : data.raw_data(), size);
    } else if (format->decode != nullptr) {
      std::transform(numbers.begin(), numbers.end(), numbers.begin(), format->decode);
    }
    return {make_tensor(shape, std::move(numbers), data.name()), format->type};
  } catch (const Error& error) {
    fail("the tensor ", in_quotes(data.name()), ": ", error.what());
  }

  std::string external(const Data& data, std::size_t count) {
    std::map<std::string, std::string> entries{{"offset", "0"}, {"length", text(count)}};
    for (const auto& entry : data.external_data()) entries[entry.key()] = entry.value();
    const auto number = [&](const char* key) {
      const std::string& digits = entries[key];
      std::uint64_t value = 0;
      const auto [end, error] =
          std::from_chars(digits.data(), digits.data() + digits.size(), value);
      if (error != std::errc{} || *end != '\0') fail("its ", key, " is ", in_quotes(digits));
      return value;
    };
    if (number("length") != count)
      fail("its shape needs ", count, " bytes, but it has ", number("length"));

    const std::string& location = entries["location"];
    std::error_code error;
    const fs::path path = fs::weakly_canonical(folder_ / location, error);
    const fs::path inside = path.lexically_relative(folder_);
    if (error || fs::path{location}.is_absolute() || inside.empty() || *inside.begin() == ".." ||
        location.find('\0') != std::string::npos)
      fail("its data, ", in_quotes(location), ", does not lie inside the model's folder");
    const std::uint64_t available = fs::file_size(path, error), offset = number("offset");
    if (error) fail("cannot read its data, ", in_quotes(location), ": ", error.message());
    if (offset > available || count > available - offset)
      fail("its data goes past the end of ", in_quotes(location));
    data_files_.insert(path);
    return read_bytes(path, offset, count);
  }

  fs::path folder_;
  std::set<fs::path> data_files_;
  std::size_t nodes_ = 0;
  Budget budget_;
};

}  // namespace

Type type_from(std::int64_t data_type) {
  const Format* format = format_of(data_type);
  return format == nullptr || format->type == Type::half ? Type::other : format->type;
}

File parse(const std::string& bytes, const fs::path& path) {
  proto::ModelProto model;
  if (!model.ParseFromString(bytes) || !model.has_graph() || model.opset_import_size() == 0)
    fail("it is neither an ONNX nor a TFLite model, or it is cut short");

  Reader reader{path};
  File file{
      .body = reader.body_of(model.graph()), .convert = convert, .data_files = reader.data_files()};
  for (const auto& set : model.opset_import()) {
    if (set.domain().empty() || set.domain() == "ai.onnx")
      file.opset = std::max(file.opset, set.version());
  }
  const bool uses_opset = std::any_of(file.body.operations.begin(), file.body.operations.end(),
                                      [](const Operation& each) { return each.domain.empty(); });
  if (uses_opset && (file.opset < 1 || file.opset > last_opset))
    fail("its opset is ", file.opset, ", and those from ", first_opset, " to ", last_opset,
         " are supported");
  return file;
}

}  // namespace tautnn::importer::onnx
