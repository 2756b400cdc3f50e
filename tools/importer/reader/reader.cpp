// Converts the nodes that the outputs need, each after its inputs.
#include "importer/reader/reader.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "importer/graph/quantization.hpp"
#include "importer/graph/tensor_names.hpp"
#include "importer/reader/call.hpp"

namespace tautnn::importer {
namespace {

constexpr std::size_t deepest_branch = 64, most_listed = 200;

/// What the scopes of one file share.
struct Conversion {
  const File* file;
  Graph graph{};
  std::vector<std::string> refusals{};
  std::size_t depth = 0;

  void refuse(const Operation& operation, std::string_view reason) {
    const auto output = std::find_if(operation.outputs.begin(), operation.outputs.end(),
                                     [](const std::string& name) { return !name.empty(); });
    const bool has_name = !operation.name.empty() || output == operation.outputs.end();
    const std::string type = in_quotes(operation.type);
    refusals.push_back(text(type.substr(1, type.size() - 2), has_name ? " " : " that gives ",
                            in_quotes(has_name ? operation.name : *output), ": ", reason));
  }
};

/// The values of the graph, or of one branch. A value that is absent follows from a refusal.
class Scope {
 public:
  Scope(const Body& body, Conversion& conversion, Scope* outer)
      : body_(body), conversion_(conversion), outer_(outer), states_(body.operations.size()) {
    values_.insert(body.constants.begin(), body.constants.end());
    for (std::size_t n = 0; n < body.operations.size(); ++n) {
      for (const std::string& name : body.operations[n].outputs) {
        if (!name.empty() && (values_.contains(name) || !makers_.emplace(name, n).second))
          fail("two values have the name ", in_quotes(name));
      }
    }
  }

  void add_input(const std::string& name, const Value& value) {
    const bool is_known = values_.contains(name) && !body_.constants.contains(name);
    if (is_known || makers_.contains(name)) fail("two values have the name ", in_quotes(name));
    values_[name] = value;
  }

  std::vector<std::optional<Value>> values_of(const std::vector<Declaration>& outputs) {
    std::vector<std::optional<Value>> values;
    values.reserve(outputs.size());
    for (const Declaration& output : outputs) values.push_back(value_of(output.name));
    return values;
  }

 private:
  enum class State : std::uint8_t { waiting, open, done };

  std::optional<Value> value_of(const std::string& name) {
    if (!values_.contains(name)) {
      if (!makers_.contains(name)) {
        if (outer_ == nullptr) fail("nothing gives the value ", in_quotes(name));
        return outer_->value_of(name);
      }
      const std::size_t maker = makers_.at(name);
      convert_with_inputs(maker);
      if (values_.try_emplace(name).second)
        conversion_.refuse(body_.operations[maker],
                           "its output " + in_quotes(name) + " is not supported");
    }
    return values_.at(name);
  }

  /// With a stack of its own, since a chain may be as long as the file.
  void convert_with_inputs(std::size_t last) {
    std::vector<std::pair<std::size_t, std::size_t>> stack;
    const auto open = [&](std::size_t n) {
      if (states_[n] == State::open)
        fail("the graph has a cycle through the node ", in_quotes(body_.operations[n].name));
      if (states_[n] == State::done) return;
      states_[n] = State::open;
      stack.emplace_back(n, 0);
    };
    open(last);
    while (!stack.empty()) {
      const std::size_t n = stack.back().first, input = stack.back().second++;
      const Operation& operation = body_.operations[n];
      if (input == operation.inputs.size()) {
        convert(operation);
        states_[n] = State::done;
        stack.pop_back();
      } else if (const auto maker = makers_.find(operation.inputs[input]); maker != makers_.end()) {
        open(maker->second);
      }
    }
  }

  void convert(const Operation& operation) {
    std::vector<std::optional<Value>> inputs;
    inputs.reserve(operation.inputs.size());
    for (const std::string& name : operation.inputs)
      inputs.push_back(name.empty() ? std::nullopt : value_of(name));
    Call call{operation, conversion_.file->opset, std::move(inputs),
              [&](const Body& branch) { return run(branch); }};
    const Values results = results_of(operation, call);
    for (std::size_t k = 0; k < operation.outputs.size(); ++k) {
      const std::string& name = operation.outputs[k];
      if (results.empty()) values_[name] = std::nullopt;
      if (k >= results.size()) continue;
      Value value = results[k];
      // Equal weights are stored once, and an Identity gives the others their names.
      if (operation.type == "Identity" && !module_of(name).empty()) value.name = name;
      values_[name] = value;
    }
  }

  /// Nothing, if it is refused or needs something that was.
  Values results_of(const Operation& operation, Call& call) {
    try {
      conversion_.graph.origin = operation.origin;
      Values results = conversion_.file->convert(operation, call);
      call.refuse_unread();
      return results;
    } catch (const Error& error) {
      conversion_.refuse(operation, error.what());
    } catch (const UnknownInput&) {
      return {};
    }
    return {};
  }

  Values run(const Body& branch) {
    if (conversion_.depth >= deepest_branch) fail("its branches are nested too deeply");
    ++conversion_.depth;
    Scope inner{branch, conversion_, this};
    const auto outputs = inner.values_of(branch.outputs);
    --conversion_.depth;
    Values results;
    for (const auto& output : outputs) {
      if (!output) throw UnknownInput{};
      results.push_back(*output);
    }
    return results;
  }

  const Body& body_;
  Conversion& conversion_;
  Scope* outer_;
  std::vector<State> states_;
  std::map<std::string, std::size_t> makers_;
  std::map<std::string, std::optional<Value>> values_;
};

Value fixed_input(const Input& input, const Numbers& numbers) {
  if (numbers.size() != 1 && numbers.size() != size_of(input.shape))
    fail("--value gives ", in_quotes(input.name), " ", numbers.size(), " numbers, but it has ",
         size_of(input.shape));
  if (input.type != Type::real) to_integers(numbers);
  return {numbers.size() == 1 ? filled(input.shape, numbers[0]) : make_tensor(input.shape, numbers),
          input.type};
}

void check_declared(const Declaration& declared, const Value& value) {
  Dims shape;
  for (const Dimension& dimension : declared.shape.value_or(std::vector<Dimension>{}))
    shape.push_back(dimension.size);
  if (!shape.empty() && index_of(shape, none) == none && size_of(shape) != value.size())
    fail("the file gives the output ", in_quotes(declared.name), " the shape ", shape_text(shape),
         ", but its nodes give ", shape_text(value.shape));
}

/// As it is read. A free size is that of the batch.
Dims shape_of(const Variable& variable) {
  Dims shape;
  for (const Dimension& each : variable.before.shape.value_or(std::vector<Dimension>{}))
    shape.push_back(each.size == none ? 1 : each.size);
  if (size_of(shape) == 0 || size_of(shape) != variable.first.size())
    fail("the variable ", in_quotes(variable.name), " starts as ", shape_text(variable.first.shape),
         ", but is read as ", shape_text(shape));
  return shape;
}

/// Those that `outputs` depend on, in this call or through other variables in a later one.
std::vector<Variable> needed_variables(const Body& body, const std::vector<Declaration>& outputs) {
  if (body.variables.empty()) return {};
  std::multimap<std::string, std::string> sources;
  for (const Variable& each : body.variables) sources.emplace(each.before.name, each.after.name);
  for (const Operation& operation : body.operations) {
    for (const std::string& input : operation.inputs) {
      for (const std::string& output : operation.outputs) sources.emplace(output, input);
    }
  }
  std::set<std::string> needed;
  std::vector<std::string> waiting;
  const auto need = [&](const std::string& name) {
    if (needed.insert(name).second) waiting.push_back(name);
  };
  for (const Declaration& output : outputs) need(output.name);
  while (!waiting.empty()) {
    const auto [first, last] = sources.equal_range(waiting.back());
    waiting.pop_back();
    std::for_each(first, last, [&](const auto& link) { need(link.second); });
  }
  std::vector<Variable> variables = body.variables;
  std::erase_if(variables, [&](const Variable& v) { return !needed.contains(v.before.name); });
  return variables;
}

/// How the file keeps the result of a node, if it says.
std::optional<Coding> coding_in(const Body& body, const std::string& name) {
  for (const Operation& operation : body.operations) {
    for (const Declaration& result : operation.results) {
      if (result.name == name) return result.coding;
    }
  }
  return {};
}

void report(std::vector<std::string> refusals) {
  const std::size_t count = refusals.size();
  if (count == 0) return;
  refusals.resize(std::min(count, most_listed));
  fail(count, count == 1 ? " node is" : " nodes are", " not supported:\n  ",
       joined_text(refusals, "\n  "), count > most_listed ? "\n  ..." : "");
}

}  // namespace

Graph read_graph(const File& file, const Inputs& inputs, const Options& options,
                 std::size_t length) {
  const Body& body = file.body;
  Conversion conversion{&file};
  Scope scope{body, conversion, nullptr};
  for (const Input& input : inputs.list) {
    const std::size_t free = index_of(input.shape, none);
    const Dims shape = free == none ? input.shape : with_replaced(input.shape, free, length);
    const auto fixed = options.values.find(input.name);
    const bool is_fixed = fixed != options.values.end();
    const Value x = is_fixed ? fixed_input(input, fixed->second)
                             : add_input(conversion.graph, input.name, shape, input.type, free);
    if (!is_fixed) conversion.graph.inputs.back().coding = input.coding;
    scope.add_input(input.name, input.coding ? fake_quantize(x, input.coding->grid) : x);
  }

  std::vector<Declaration> outputs =
      options.outputs.empty() ? body.outputs : std::vector<Declaration>{};
  for (const std::string& name : options.outputs)
    outputs.push_back({name, Type::real, {}, coding_in(body, name)});
  const std::size_t own_outputs = outputs.size();
  std::vector<Variable> changing;
  for (const Variable& variable : needed_variables(body, outputs)) {
    const Declaration& before = variable.before;
    if (variable.after.name == before.name) {
      scope.add_input(before.name, reshape(variable.first, shape_of(variable)));
      continue;
    }
    if (length != none) fail("it has variables");
    const Value x =
        add_input(conversion.graph, variable.name, shape_of(variable), before.type, none);
    conversion.graph.inputs.back().coding = before.coding;
    conversion.graph.variables.push_back(*variable.first.numbers);
    scope.add_input(before.name, before.coding ? fake_quantize(x, before.coding->grid) : x);
    outputs.push_back(variable.after);
    changing.push_back(variable);
  }
  const auto values = scope.values_of(outputs);
  report(conversion.refusals);

  conversion.graph.origin = {};
  // A file that was traced at one size may declare that size for its outputs alone.
  const bool has_other_sizes =
      !options.dims.empty() || !options.shapes.empty() || !inputs.remedy.empty();
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const std::optional<Value>& value = values[k];
    if (!value || value->type == Type::other)
      fail("the elements of the output ", in_quotes(outputs[k].name), " have an unsupported type");
    if (!has_other_sizes) check_declared(outputs[k], *value);
    if (k >= own_outputs) {
      const Variable& variable = changing[k - own_outputs];
      if (value->size() != variable.first.size())
        fail("the variable ", in_quotes(variable.name), " changes its size");
      outputs[k].name = variable.name;
      outputs[k].coding = variable.before.coding;
    }
    add_output(conversion.graph, outputs[k].name, *value);
    conversion.graph.outputs.back().coding = outputs[k].coding;
  }
  return std::move(conversion.graph);
}

}  // namespace tautnn::importer
