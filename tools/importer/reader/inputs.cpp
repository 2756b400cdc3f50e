#include "importer/reader/inputs.hpp"

#include <algorithm>
#include <set>

#include "importer/writer/names.hpp"

namespace tautnn::importer {
namespace {

using Sizes = std::map<std::string, std::size_t>;

bool has_word(const Dimension& dimension, std::initializer_list<const char*> words) {
  const std::string name = "_" + snake_case(dimension.name) + "_";
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return name.find(word) != std::string::npos; });
}

/// The axis that says it is the batch, or else the first, unless that says it is a length.
std::size_t batch_axis(const std::vector<Dimension>& shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (has_word(shape[axis], {"batch", "_b_"})) return axis;
  }
  const bool is_length =
      !shape.empty() && has_word(shape[0], {"time", "seq", "len", "step", "frame", "_t_"});
  return shape.empty() || is_length ? none : 0;
}

template <class Given>
void check_names(const char* option, const Given& given, const std::set<std::string>& known) {
  for (const auto& entry : given) {
    if (known.contains(entry.first)) continue;
    std::vector<std::string> names(known.size());
    std::transform(known.begin(), known.end(), names.begin(), in_quotes);
    fail(option, " names ", in_quotes(entry.first), ", but the file has ",
         names.empty() ? "none" : joined_text(names));
  }
}

/// The sizes of named dimensions that the options give, or that are a batch.
Sizes named_sizes(const std::vector<Declaration>& inputs, const Options& options) {
  Sizes sizes = options.dims;
  std::set<std::string> names, dimensions;
  for (const Declaration& input : inputs) {
    names.insert(input.name);
    const auto given = options.shapes.find(input.name);
    const std::vector<Dimension> shape = input.shape.value_or(std::vector<Dimension>{});
    for (std::size_t a = 0; a < shape.size(); ++a) {
      const std::string& name = shape[a].name;
      if (name.empty()) continue;
      dimensions.insert(name);
      if (given != options.shapes.end() && a < given->second.size())
        sizes.emplace(name, given->second[a]);
    }
  }
  check_names("--dim", options.dims, dimensions);
  check_names("--shape", options.shapes, names);
  check_names("--value", options.values, names);
  for (const Declaration& input : inputs) {
    if (input.shape && batch_axis(*input.shape) != none)
      sizes.emplace((*input.shape)[batch_axis(*input.shape)].name, 1);
  }
  sizes.erase("");
  return sizes;
}

/// A recurrent state is [levels, batch, hidden]. Without names it looks like a sequence.
bool is_state_batch(const std::vector<Dimension>& shape, std::size_t axis) {
  return shape.size() == 3 && axis == 1 && shape[0].size != none && shape[1].name.empty();
}

Dims shape_of(const Declaration& input, const Options& options, const Sizes& sizes) {
  const bool has_fixed_length = !options.shapes.empty();
  const auto given = options.shapes.find(input.name);
  const bool is_given = given != options.shapes.end();
  if (!input.shape) {
    if (is_given) return given->second;
    fail("the input ", in_quotes(input.name), " has no shape; give it with --shape");
  }
  Dims shape;
  for (const Dimension& dimension : *input.shape) {
    const std::size_t axis = shape.size();
    shape.push_back(dimension.size);
    if (dimension.size != none) continue;
    if (is_given)
      shape[axis] = axis < given->second.size() ? given->second[axis] : none;
    else if (sizes.contains(dimension.name))
      shape[axis] = sizes.at(dimension.name);
    else if (axis == batch_axis(*input.shape) ||
             (has_fixed_length && is_state_batch(*input.shape, axis)))
      shape[axis] = 1;
  }
  if (is_given && shape != given->second)
    fail("--shape gives ", in_quotes(input.name), " ", shape_text(given->second),
         ", against the sizes that the file fixes");
  return shape;
}

std::string remedy_for(const Declaration& declared, const Dims& shape, std::size_t axis) {
  const std::string name = declared.shape ? (*declared.shape)[axis].name : "";
  const bool can_be_typed = in_quotes(name) == '"' + name + '"';
  if (!name.empty() && can_be_typed) return "--dim " + in_quotes(name) + "=N";
  std::vector<std::string> sizes;
  for (const std::size_t size : shape) sizes.push_back(size == none ? "N" : text(size));
  return "--shape " + in_quotes(declared.name) + "=" + joined_text(sizes, ",");
}

}  // namespace

Inputs resolve_inputs(const Body& body, const Options& options) {
  // Old files list their weights as inputs too.
  std::vector<Declaration> declared = body.inputs;
  std::erase_if(declared, [&](const Declaration& input) {
    return body.constants.contains(input.name) && !options.values.contains(input.name);
  });
  const Sizes sizes = named_sizes(declared, options);
  Inputs inputs;
  std::set<std::string> remedies;
  bool has_one_length = true;
  for (const Declaration& input : declared) {
    if (input.type == Type::other)
      fail("the input ", in_quotes(input.name),
           " is no tensor of floats, doubles, integers or booleans");
    const Dims shape = shape_of(input, options, sizes);
    if (index_of(shape, 0) != none) fail("the input ", in_quotes(input.name), " has no elements");
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] != none) continue;
      remedies.insert(remedy_for(input, shape, axis));
      has_one_length =
          has_one_length && axis == index_of(shape, none) && !options.values.contains(input.name);
    }
    inputs.list.push_back({input.name, input.type, shape, input.coding});
  }
  inputs.remedy = joined_text(remedies, " ");
  if (!has_one_length || remedies.size() > 1)
    fail("it has free sizes; fix them with ", inputs.remedy);
  return inputs;
}

}  // namespace tautnn::importer
