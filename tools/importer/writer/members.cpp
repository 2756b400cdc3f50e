#include "importer/writer/members.hpp"

#include <algorithm>
#include <utility>

#include "importer/graph/tensor_names.hpp"

namespace tautnn::importer {
namespace {

using Texts = std::vector<std::string>;

/// The field of each slide, or one of them if they agree.
Dims along_each(const Node& node, std::size_t Slide::* field) {
  Dims numbers{node.window.front().*field, node.window.back().*field};
  if (numbers[0] == numbers[1]) numbers.pop_back();
  return numbers;
}

void add_window(Texts& arguments, const Node& node) {
  const bool pools = node.name.find("Pool") != std::string::npos;
  const Dims taps = along_each(node, &Slide::taps);
  const auto add = [&](const char* option, const Dims& numbers, const Dims& usual) {
    if (numbers != usual) arguments.push_back(text(option, "<", joined_text(numbers), ">"));
  };
  arguments.push_back(taps.size() == 1 ? text(taps[0]) : text("Kernel{", joined_text(taps), "}"));
  add("Stride", along_each(node, &Slide::stride), pools ? taps : Dims{1});
  Dims sides;
  bool is_even = true;
  for (const Slide& slide : node.window) {
    sides = chained({slide.before, slide.after}, sides);
    is_even = is_even && slide.before == slide.after && (!pools || slide.before <= slide.taps / 2);
  }
  if (is_even)
    add("Padding", along_each(node, &Slide::before), {0});
  else
    add("UnevenPadding", sides, {});
  add("OutputPadding", along_each(node, &Slide::output_padding), {0});
  add("Dilation", along_each(node, &Slide::dilation), {1});
}

std::string type_of(const Node& node) {
  if (node.kind == Kind::tensor) {
    return text(looks_trained(node.tensors.at("").name) ? "Parameter" : "Buffer", "<Shape<",
                joined_text(node.shape), ">>");
  }
  Texts arguments;
  for (const std::int64_t size : node.sizes) arguments.push_back(text(size));
  const bool is_recurrent = node.name == "GRU" || node.name == "LSTM";
  if (is_recurrent && node.options.empty() && node.sizes[2] == 1) arguments.pop_back();
  if (!node.window.empty()) add_window(arguments, node);
  if (node.name.find("Norm") != std::string::npos) {
    const std::string eps = literal(node.number, true);
    if (eps != "1e-5" || node.name == "RMSNorm" || !node.options.empty()) arguments.push_back(eps);
  }
  arguments.insert(arguments.end(), node.options.begin(), node.options.end());
  return with_arguments(node.name, arguments);
}

/// Whether a name can stand in a key, and in a string literal, as it is.
bool is_plain_key(std::string_view name) {
  constexpr std::size_t longest = 96;
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
  return !name.empty() && name.size() <= longest && name != "__metadata__" &&
         name.find_first_not_of(allowed) == std::string_view::npos;
}

/// Without the parts that `load` would take for those of `DataParallel` and `torch.compile`.
std::string unwrapped(const std::string& path) {
  std::string dotted = "." + path + ".";
  for (const std::string_view wrapper : {".module.", "._orig_mod."}) {
    for (std::size_t at = 0; (at = dotted.find(wrapper)) != std::string::npos;)
      dotted.erase(at, wrapper.size() - 1);
  }
  return dotted.size() > 1 ? dotted.substr(1, dotted.size() - 2) : "";
}

/// Whether an exporter made the name up, such as "val_79" or "onnx::Add_12".
bool is_made_up(std::string_view name) {
  return name.find_first_of(":/") != std::string_view::npos || name.starts_with("val_") ||
         name.starts_with("const") || name.starts_with("expand") || name.starts_with("view") ||
         name.find_first_not_of("0123456789_") == std::string_view::npos;
}

/// The path of the member in the original model, as far as the file tells, or nothing.
std::string original_path(const Node& node) {
  if (node.kind == Kind::tensor) {
    const std::string& name = node.tensors.at("").name;
    return is_made_up(name) ? "" : name;
  }
  const std::string& scope = node.origin.path;
  for (const auto& [role, tensor] : node.tensors) {
    const std::string module = module_of(tensor.name);
    // An exporter may give two modules one tensor, if their numbers are equal.
    if (!module.empty() && (!node.origin.is_stated || module.starts_with(scope))) return module;
  }
  return scope;
}

/// What to call a member that the file gives no name.
std::string kind_of(const Graph& graph, Id id) {
  const Node& node = graph.nodes[id];
  if (node.kind == Kind::tensor) {
    const auto reader = std::find_if(graph.nodes.begin(), graph.nodes.end(), [&](const Node& each) {
      return index_of(each.operands, id) != none;
    });
    const std::string use = reader == graph.nodes.end() ? "" : reader->name;
    if (use == "where" && reader->operands[0] == id) return "mask";
    return use == "+" || use == "-" ? "offset" : use == "*" || use == "/" ? "scale" : "constant";
  }
  for (const char* word : {"Conv", "Norm", "Pool", "PReLU"}) {
    if (node.name.find(word) != std::string::npos)
      return word[1] == 'R' ? "prelu" : snake_case(word);
  }
  return snake_case(node.name);
}

/// PyTorch's older exporter calls a module "fc", and then "fc_1" when it runs again.
std::string without_call_numbers(std::string path) {
  for (std::size_t at = 0; (at = path.find('_', at)) != std::string::npos; ++at) {
    const std::size_t end = std::min(path.find_first_not_of("0123456789", at + 1), path.size());
    if (end > at + 1 && (end == path.size() || path[end] == '.')) path.erase(at, end - at);
  }
  return path;
}

/// Calls share a member if they have the same numbers, unless those may be equal by chance.
bool is_same_member(const Node& a, const Node& b) {
  if (a.filter != b.filter) return false;
  bool may_be_chance = true;
  for (const auto& [role, tensor] : a.tensors) {
    const Tensor& other = b.tensors.at(role);
    if (tensor.numbers != other.numbers && *tensor.numbers != *other.numbers) return false;
    may_be_chance = may_be_chance && tensor.is_uniform();
  }
  const std::string first = original_path(a), second = original_path(b);
  return a.tensors.empty() || first == second ||
         (!may_be_chance && without_call_numbers(first) == without_call_numbers(second));
}

std::string full_key(const std::string& key, const std::string& role) {
  return role.empty() ? key : key + "." + role;
}

void add_tensors(Members& members, Member& member, const Node& node) {
  std::map<std::string, Tensor> own = node.tensors;
  if (node.name.starts_with("BatchNorm")) own["num_batches_tracked"] = filled({}, 0);
  const auto is_taken = [&](const auto& tensor) {
    return members.tensors.contains(full_key(member.key, tensor.first));
  };
  const std::string wish = member.key;
  for (std::size_t n = 2; std::any_of(own.begin(), own.end(), is_taken); ++n)
    member.key = text(wish, "_", n);
  for (auto& [role, tensor] : own) members.tensors[full_key(member.key, role)] = std::move(tensor);
}

}  // namespace

std::string with_arguments(const std::string& name, const Texts& arguments) {
  return arguments.empty() ? name : text(name, "<", joined_text(arguments), ">");
}

Members find_members(const Graph& graph, Names& names) {
  Members members{.list = {}, .places = Dims(graph.nodes.size(), none), .tensors = {}};
  std::map<std::string, std::size_t> nameless, numbered;
  for (Id id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (node.kind != Kind::layer && node.kind != Kind::tensor) continue;
    const std::string type = type_of(node);
    const auto same = std::find_if(members.list.begin(), members.list.end(), [&](const Member& m) {
      return m.type == type && is_same_member(graph.nodes[m.id], node);
    });
    members.places[id] = static_cast<std::size_t>(same - members.list.begin());
    if (same != members.list.end()) continue;
    members.list.push_back({type, {}, unwrapped(original_path(node)), id});
    if (snake_case(members.list.back().key).empty()) ++nameless[kind_of(graph, id)];
  }

  // The model's own names have the first choice.
  for (const bool named : {true, false}) {
    for (Member& member : members.list) {
      if (!member.name.empty() || snake_case(member.key).empty() == named) continue;
      const Node& node = graph.nodes[member.id];
      const std::string kind = kind_of(graph, member.id);
      const std::string fallback =
          nameless[kind] > 1 && !named ? text(kind, ++numbered[kind]) : kind;
      member.name = names.claim(named ? member.key : fallback, kind);
      if (!is_plain_key(member.key) || !named || node.tensors.empty()) member.key = member.name;
      if (member.key == "module") member.key = "module_";
      add_tensors(members, member, node);
    }
  }
  return members;
}

}  // namespace tautnn::importer
