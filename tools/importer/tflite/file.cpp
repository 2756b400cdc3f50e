#include "importer/tflite/file.hpp"

#include <flatbuffers/minireflect.h>
#include <schema_generated.h>

#include <algorithm>

#include "importer/graph/quantization.hpp"
#include "importer/onnx/operators.hpp"
#include "importer/reader/bytes.hpp"
#include "importer/tflite/operators.hpp"
#include "importer/tflite/variables.hpp"

namespace tautnn::importer::tflite {
namespace {

template <class List>
std::size_t count_of(const List* list) {
  return list == nullptr ? 0 : list->size();
}

template <class List>
auto item(const List* list, std::size_t index, const char* what) {
  if (index >= count_of(list)) fail("it is damaged: there is no ", what, " ", to_signed(index));
  return list->Get(static_cast<flatbuffers::uoffset_t>(index));
}

/// As bytes, since the verifier does not check that a list of 64-bit numbers is aligned.
template <class T>
Numbers numbers_in(const flatbuffers::Vector<T>* list) {
  if (list == nullptr) return {};
  const std::string_view data{reinterpret_cast<const char*>(list->Data()),
                              list->size() * sizeof(T)};
  return format<T>(Type::real).numbers_in(data, list->size());
}

const Format* format_of(int type) {
  static const std::map<int, Format> formats{
      {0, format<float>(Type::real)},         {1, format<std::uint16_t>(Type::real, from_half)},
      {2, format<std::int32_t>(Type::whole)}, {3, format<std::uint8_t>(Type::uint8)},
      {4, format<std::int64_t>(Type::whole)}, {6, format<std::uint8_t>(Type::boolean)},
      {9, format<std::int8_t>(Type::int8)},
  };
  const auto found = formats.find(type);
  return found == formats.end() ? nullptr : &found->second;
}

/// What keeps us from reading a tensor, or nothing.
std::string oddity_of(const schema::Tensor& tensor) {
  static const std::map<int, const char*> types{{5, "texts"},
                                                {7, "int16"},
                                                {8, "complex numbers"},
                                                {10, "doubles"},
                                                {11, "complex numbers"},
                                                {12, "uint64"},
                                                {13, "a resource"},
                                                {14, "a list of tensors"},
                                                {15, "uint32"},
                                                {16, "uint16"},
                                                {17, "int4"},
                                                {18, "bfloat16"}};
  if (const int type = int{tensor.type()}; format_of(type) == nullptr)
    return types.contains(type) ? text("holds ", types.at(type)) : text("has the type ", type);
  if (tensor.sparsity() != nullptr) return "is sparse";
  if (tensor.is_state()) return "is an operator's own state";
  if (tensor.scaling() != nullptr && tensor.scaling()->other_scheme() != 0)
    return "is quantised in blocks, or in a custom way";
  return "";
}

/// Collects the fields that a table of options has. One that has its default is absent.
struct Attributes : flatbuffers::IterationVisitor {
  std::map<std::string, Attribute> all;
  std::string field;

  void Field(std::size_t, std::size_t, flatbuffers::ElementaryType, bool,
             const flatbuffers::TypeTable*, const char* name, const std::uint8_t*) override {
    field = name;
  }
  void Bool(bool value) override { add(Attribute::Holds::integers, value ? 1 : 0); }
  void Char(std::int8_t value, const char*) override { add(Attribute::Holds::integers, value); }
  void Int(std::int32_t value, const char*) override { add(Attribute::Holds::integers, value); }
  void Float(float value) override { add(Attribute::Holds::reals, value); }
  void String(const flatbuffers::String* value) override {
    all[field].holds = Attribute::Holds::texts;
    all[field].texts.push_back(value->str());
  }

  void add(Attribute::Holds holds, double value) {
    all[field].holds = holds;
    all[field].numbers.push_back(value);
  }
};

std::map<std::string, Attribute> attributes_of(const schema::Operator& node) {
  const flatbuffers::TypeTable& choices = *schema::OptionsTypeTable();
  const auto place =
      flatbuffers::LookupEnum(node.options_type(), choices.values, choices.num_elems);
  if (place <= 0 || node.options() == nullptr) return {};
  Attributes attributes;
  flatbuffers::IterateObject(static_cast<const std::uint8_t*>(node.options()),
                             choices.type_refs[choices.type_codes[place].sequence_ref](),
                             &attributes);
  std::erase_if(attributes.all, [](const auto& each) { return each.first.starts_with("unused"); });
  return attributes.all;
}

/// An operator may read scratch memory, a state or an input of int16. With a constant for each,
/// the refusal lists that operator among all others.
void stand_in_for_unknowns(Body& body) {
  std::set<std::string> known{""};
  for (const Declaration& input : body.inputs) {
    if (input.type != Type::other) known.insert(input.name);
  }
  for (const Operation& each : body.operations)
    known.insert(each.outputs.begin(), each.outputs.end());
  for (const Operation& each : body.operations) {
    for (const std::string& name : each.inputs) {
      if (!known.contains(name)) body.constants.try_emplace(name, filled({}, 0), Type::other);
    }
  }
}

class Reader {
 public:
  Reader(const schema::Model& model, const std::string& bytes) : model_(model), bytes_(bytes) {}

  Body body_of(const schema::Graph& graph) {
    if (count_of(graph.operators()) > limits::file_nodes)
      fail("it is over the limit of ", limits::file_nodes, " nodes");
    Body body;
    std::set<std::string> names{""};
    for (std::size_t i = 0; i < count_of(graph.tensors()); ++i) {
      const schema::Tensor& tensor = *item(graph.tensors(), i, "tensor");
      std::string name = flatbuffers::GetString(tensor.name());
      while (!names.insert(name).second) name += text("#", i);
      try {
        add_tensor(body, tensor, name);
      } catch (const Error& error) {
        fail("the tensor ", in_quotes(name), ": ", error.what());
      }
    }
    body.inputs = declarations(graph.inputs());
    body.outputs = declarations(graph.outputs());
    for (std::size_t i = 0; i < count_of(graph.operators()); ++i)
      body.operations.push_back(operation_of(*item(graph.operators(), i, "operator")));
    for (const Declaration& input : body.inputs) body.constants.erase(input.name);
    stand_in_for_unknowns(body);
    return body;
  }

 private:
  void add_tensor(Body& body, const schema::Tensor& tensor, const std::string& name) {
    const Dims shape = to_sizes(to_integers(numbers_in(tensor.shape())), "size");
    const Numbers signature = numbers_in(tensor.signature());
    Declaration& declared = tensors_.emplace_back(Declaration{name, Type::other, {}});
    std::vector<Dimension>& dimensions = declared.shape.emplace();
    for (std::size_t a = 0; a < shape.size(); ++a)
      dimensions.push_back({a < signature.size() && signature[a] < 0 ? none : shape[a], ""});

    const std::string_view data = data_of(tensor);
    const bool is_constant = !data.empty() || size_of(shape) == 0;
    const Format* format = format_of(tensor.type());
    const schema::Scaling* scaling = tensor.scaling();
    declared.oddity = oddity_of(tensor);
    if (!declared.oddity.empty()) return;
    const bool is_scaled = scaling != nullptr && count_of(scaling->scales()) > 0;
    const bool is_coded = is_scaled && (format->type == Type::int8 || format->type == Type::uint8);
    if (is_constant) {
      const Value stored{make_tensor(shape, format->numbers_in(data, budget_.take(shape))),
                         format->type};
      body.constants[name] = is_coded ? real_numbers(stored, *scaling) : stored;
      declared.type = body.constants[name].type;
    } else if (is_coded && count_of(scaling->scales()) == 1) {
      const Numbers zero_points = numbers_in(scaling->zero_points());
      declared.type = Type::real;
      declared.coding = coding_of(scaling->scales()->Get(0),
                                  zero_points.empty() ? 0 : zero_points[0], format->type);
    } else if (!is_scaled || format->type == Type::real) {
      declared.type = format->type;
    } else {
      declared.oddity = is_coded ? "varies and has a scale for each channel"
                                 : "is quantised to wider integers than bytes";
    }
  }

  static Value real_numbers(const Value& codes, const schema::Scaling& scaling) {
    const auto along_axis = [&](Numbers numbers) -> Value {
      if (numbers.size() <= 1) return numbers.empty() ? 0 : numbers[0];
      const std::size_t axis = axis_in(scaling.axis(), codes.rank());
      return make_tensor(with_replaced(Dims(codes.rank(), 1), axis, codes.shape[axis]),
                         std::move(numbers));
    };
    return dequantized(codes, along_axis(numbers_in(scaling.scales())),
                       along_axis(numbers_in(scaling.zero_points())));
  }

  std::string_view data_of(const schema::Tensor& tensor) const {
    if (tensor.buffer() == 0 && count_of(model_.buffers()) == 0) return {};
    const schema::Buffer& buffer = *item(model_.buffers(), tensor.buffer(), "buffer");
    if (buffer.offset() > 1) {
      if (buffer.offset() > bytes_.size() || buffer.size() > bytes_.size() - buffer.offset())
        fail("its data goes past the end of the file");
      return std::string_view{bytes_}.substr(buffer.offset(), buffer.size());
    }
    if (buffer.data() == nullptr) return {};
    return {reinterpret_cast<const char*>(buffer.data()->Data()), buffer.data()->size()};
  }

  /// An operator has the index -1 for an input that it lacks.
  std::vector<Declaration> declarations(const flatbuffers::Vector<std::int32_t>* indices,
                                        bool may_lack = false) const {
    std::vector<Declaration> found;
    for (const std::int64_t index : to_integers(numbers_in(indices))) {
      const bool is_lacking = may_lack && index == -1;
      if (!is_lacking && to_size(index) >= tensors_.size())
        fail("it is damaged: there is no tensor ", index);
      found.push_back(is_lacking ? Declaration{"", Type::other, {}} : tensors_[to_size(index)]);
    }
    return found;
  }

  Operation operation_of(const schema::Operator& node) const {
    const schema::OperatorKind& kind = *item(model_.kinds(), node.kind(), "kind of operator");
    const auto code = std::max(kind.code(), static_cast<schema::Code>(kind.short_code()));
    Operation operation;
    operation.type = schema::EnumNameCode(code);
    if (operation.type.empty()) operation.type = text("Operator ", static_cast<int>(code));
    if (code == schema::Code_CUSTOM)
      operation.type += " " + flatbuffers::GetString(kind.custom_name());
    operation.attributes = attributes_of(node);
    operation.operands = declarations(node.inputs(), true);
    operation.results = declarations(node.outputs());
    for (const Declaration& input : operation.operands) operation.inputs.push_back(input.name);
    for (const Declaration& output : operation.results) operation.outputs.push_back(output.name);
    return operation;
  }

  const schema::Model& model_;
  const std::string& bytes_;
  std::vector<Declaration> tensors_;
  Budget budget_;
};

}  // namespace

bool has_identifier(const std::string& bytes) {
  return bytes.size() >= 8 && schema::ModelBufferHasIdentifier(bytes.data());
}

File parse(const std::string& bytes) {
  flatbuffers::Verifier verifier{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  if (!schema::VerifyModelBuffer(verifier))
    fail("it is a TFLite file that is damaged or cut short");
  const schema::Model& model = *schema::GetModel(bytes.data());
  if (model.version() != 3) fail("its schema is version ", model.version(), ", and 3 is supported");
  const auto body_at = [&](std::size_t index) {
    return Reader{model, bytes}.body_of(*item(model.graphs(), index, "graph"));
  };
  Body body = body_at(0), setup;
  const auto is_setup = [](const Operation& each) { return each.type == "CALL_ONCE"; };
  const auto& all = body.operations;
  if (const auto once = std::find_if(all.begin(), all.end(), is_setup); once != all.end()) {
    if (!once->attributes.contains("graph") || std::any_of(once + 1, all.end(), is_setup))
      fail("it needs one CALL_ONCE at most, of another graph");
    setup = body_at(to_size(to_integers(once->attributes.at("graph").numbers).at(0)));
  }
  resolve_variables(body, setup);
  return {.body = std::move(body), .convert = convert, .opset = onnx::last_opset};
}

}  // namespace tautnn::importer::tflite
