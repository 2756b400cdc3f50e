#include "importer/writer/forward.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tautnn::importer {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t line_width = 100;

/// How tightly an expression holds together.
enum class Binding : std::uint8_t { logic, sum, product, sign, whole };

struct Expression {
  std::string code;
  Binding binding = Binding::whole;
  /// How many layers with weights it calls.
  std::size_t layers = 0;

  std::string as_operand(Binding least) const { return binding < least ? "(" + code + ")" : code; }
};

bool is_operator(const Node& node) {
  return node.kind == Kind::map && (node.name[0] < 'a' || node.name[0] > 'z' || node.name == "neg");
}

/// The one axis that `longer` has more than `shorter`, or `none`.
std::size_t extra_axis(const Dims& longer, const Dims& shorter) {
  for (std::size_t axis = longer.size(); axis-- > 0;) {
    if (without(longer, axis) == shorter) return axis;
  }
  return none;
}

Dims moved_axes(const Node& permute) {
  Dims axes = counting(permute.axes.size());
  std::erase_if(axes, [&](std::size_t axis) { return permute.axes[axis] == axis; });
  return axes;
}

class Writer {
 public:
  Writer(const Graph& graph, const Members& members, Names& names)
      : graph_(graph), members_(members), names_(names), readers_(graph.reader_counts()) {}

  std::string write() {
    Texts parameters, results;
    for (const Port& input : graph_.inputs) {
      values_[input.id].code = names_.claim(graph_.inputs.size() == 1 ? "x" : input.name, "input");
      parameters.push_back(text(readers_[input.id] == 0 ? "[[maybe_unused]] " : "", "auto ",
                                values_[input.id].code));
    }
    for (Id id = 0; id < graph_.nodes.size(); ++id) {
      if (values_[id].code.empty()) write_node(id);
    }
    for (const Port& output : graph_.outputs) {
      const bool is_member = graph_.nodes[output.id].kind == Kind::tensor;
      results.push_back(is_member ? "detach(" + values_[output.id].code + ")"
                                  : values_[output.id].code);
    }
    const std::string all = joined_text(results);
    return code_line(2, "constexpr auto forward(" + joined_text(parameters) + ") const {") + body_ +
           code_line(
               4, results.size() == 1 ? "return " + all + ";" : "return std::tuple{" + all + "};") +
           "  }\n";
  }

 private:
  void write_node(Id id) {
    const Node& node = graph_.nodes[id];
    const bool is_activation = node.kind == Kind::map && !is_operator(node);
    const std::size_t longest_inline = is_activation ? 62 : 44;
    if (node.kind == Kind::number) {
      values_[id] = {literal(node.number),
                     std::signbit(node.number) ? Binding::sign : Binding::whole};
    } else if (node.kind == Kind::tensor) {
      values_[id] = {member_name(id)};
    } else if (node.name != "narrow" || !write_split(id)) {
      // A line has one layer after another only if a sum or a product joins them.
      const bool has_weights = !node.tensors.empty() && node.name.find("Norm") == std::string::npos;
      std::size_t layers = has_weights ? 1 : 0;
      for (const Id operand : node.operands) {
        const Expression& x = values_[operand];
        if ((has_weights && x.layers > 0) || x.code.size() > longest_inline) name_value(operand);
        layers += x.layers;
      }
      values_[id] = is_operator(node) ? operation(node) : Expression{call(id)};
      values_[id].layers = layers;
      is_inline_[id] = true;
      if (write_states(id)) return;
      const bool ends_line =
          node.name == "fake_quantize" && node.batched && output_at(id) == nullptr;
      if (ends_line || readers_[id] > 1 || (graph_.outputs.size() > 1 && output_at(id) != nullptr))
        name_value(id);
    }
  }

  const std::string& member_name(Id id) const { return members_.list[members_.places[id]].name; }

  const Port* output_at(Id id) const {
    const auto found = std::find_if(graph_.outputs.begin(), graph_.outputs.end(),
                                    [&](const Port& output) { return output.id == id; });
    return found == graph_.outputs.end() ? nullptr : &*found;
  }

  /// Gives node `id`, which may be `none`, a variable in place of its expression.
  std::string variable_for(Id id, const std::string& wish = {}) {
    const Port* output = output_at(id);
    const bool is_named = output != nullptr && output->name.size() < 24;
    std::string name = is_named       ? names_.claim(output->name, "output")
                       : wish.empty() ? names_.claim(text("h", ++variables_), "h")
                                      : names_.claim(wish, "h");
    if (id != none) {
      values_[id] = {name};
      is_inline_[id] = false;
    }
    return name;
  }

  void name_value(Id id) {
    if (!is_inline_[id]) return;
    const std::string code = values_[id].code;
    declare(variable_for(id), code, id);
  }

  void declare(const std::string& variables, const std::string& code, Id first) {
    std::string line = code_line(4, text("auto ", variables, " = ", code, ";"));
    const std::string comment = "  // " + shape_label(graph_.nodes[first]);
    if (line.size() + comment.size() <= line_width) line.insert(line.size() - 1, comment);
    body_ += line;
  }

  /// `auto [y, h, c] = lstm(...)`, if the layer takes a state or something reads its last one.
  bool write_states(Id id) {
    const Node& layer = graph_.nodes[id];
    if (layer.name != "GRU" && layer.name != "LSTM") return false;
    std::vector<Id> parts(layer.name == "GRU" ? 2 : 3, none);
    for (Id reader = id + 1; reader < graph_.nodes.size(); ++reader) {
      const Node& part = graph_.nodes[reader];
      if (part.kind == Kind::part && part.operands[0] == id) parts[to_size(part.sizes[0])] = reader;
    }
    std::string code = values_[id].code;
    if (layer.operands.size() == 1) {
      if (parts[1] == none && parts.back() == none) return false;
      code.insert(member_name(id).size(), ".with_state");
    }
    Texts variables{variable_for(id)};
    for (std::size_t k = 1; k < parts.size(); ++k)
      variables.push_back(variable_for(parts[k], member_name(id) + (k == 1 ? "_h" : "_c")));
    declare("[" + joined_text(variables) + "]", code, id);
    return true;
  }

  /// `auto [a, b] = chunk<2, -1>(x)`, if this and later `narrow`s of its operand make up the whole.
  bool write_split(Id id) {
    const Node& first = graph_.nodes[id];
    std::map<std::int64_t, Id> by_start;
    for (Id other = id; other < graph_.nodes.size(); ++other) {
      const Node& node = graph_.nodes[other];
      if (node.name == "narrow" && node.operands == first.operands && node.axes == first.axes &&
          values_[other].code.empty())
        by_start.emplace(node.sizes[0], other);
    }
    std::int64_t end = 0;
    std::vector<std::int64_t> sizes;
    for (const auto& [start, part] : by_start) {
      if (start != end) return false;
      end += sizes.emplace_back(graph_.nodes[part].sizes[1]);
    }
    if (to_size(end) != graph_.operand(first, 0).shape[first.axes[0]]) return false;

    const std::string axis = axis_number(first, first.axes[0], first.shape.size());
    const bool is_even = std::equal(sizes.begin() + 1, sizes.end(), sizes.begin());
    const std::string function = is_even ? text("chunk<", sizes.size(), ", ", axis, ">")
                                         : text("split<", axis, ", ", joined_text(sizes), ">");
    Texts variables;
    for (const auto& [start, part] : by_start) variables.push_back(variable_for(part));
    declare("[" + joined_text(variables) + "]",
            function + "(" + values_[first.operands[0]].code + ")", by_start.begin()->second);
    return true;
  }

  Expression operation(const Node& node) const {
    const Expression& left = values_[node.operands[0]];
    if (node.operands.size() == 1)
      return {(node.name == "!" ? "!" : "-") + left.as_operand(Binding::whole), Binding::sign};
    std::string sign = node.name;
    Expression right = values_[node.operands[1]];
    if (const Node& term = graph_.operand(node, 1);
        sign == "+" && term.kind == Kind::number && term.number < 0) {
      sign = "-";
      right = {literal(-term.number)};
    }
    const auto joined = [&](Binding own, Binding least_left, Binding least_right) {
      return Expression{
          text(left.as_operand(least_left), " ", sign, " ", right.as_operand(least_right)), own};
    };
    if (sign == "+" || sign == "-") return joined(Binding::sum, Binding::sum, Binding::product);
    if (sign == "*" || sign == "/")
      return joined(Binding::product, Binding::product, Binding::sign);
    // Compilers warn of `!a == b`.
    return joined(Binding::logic, left.code[0] == '!' ? Binding::whole : Binding::sum,
                  Binding::sum);
  }

  /// PyTorch's number for an axis. From the end, it is the same for a constant, which has no batch.
  std::string axis_number(const Node& node, std::size_t axis, std::size_t rank) const {
    const bool has_constant = std::any_of(node.operands.begin(), node.operands.end(),
                                          [&](Id id) { return !graph_.nodes[id].batched; });
    if (has_constant || (axis + 1 == rank && node.axes.size() < 2))
      return text(to_signed(axis) - to_signed(rank));
    return text(axis + (node.timed ? 2 : 1));
  }

  Texts template_arguments(const Node& node, const std::string& name) const {
    const Dims& from = graph_.operand(node, 0).shape;
    const std::size_t rank = std::max(from.size(), node.shape.size());
    Dims axes = node.axes;
    if (name == "squeeze") axes = {extra_axis(from, node.shape)};
    if (name == "unsqueeze") axes = {extra_axis(node.shape, from)};
    if (name == "transpose") axes = moved_axes(node);

    Texts arguments;
    if (name == "permute" && !node.timed) arguments = {"0"};
    for (const std::size_t axis : axes) arguments.push_back(axis_number(node, axis, rank));
    const bool has_default_axis = name == "cat" || name.ends_with("softmax");
    if (has_default_axis && arguments[0] == "-1") arguments.clear();
    if (name == "reshape" || name == "expand") arguments = {joined_text(node.shape)};
    if (name == "pad") {
      std::size_t first = 0;
      while (node.sizes[first] + node.sizes[first + 1] == 0) first += 2;
      for (std::size_t end = node.sizes.size(); end > first; end -= 2)
        arguments.push_back(text(node.sizes[end - 2], ", ", node.sizes[end - 1]));
      if (node.number != 0) arguments.push_back("Number{" + literal(node.number, true) + "}");
    } else if (name == "select" && from[axes[0]] > 3 &&
               to_size(node.sizes[0]) + 1 == from[axes[0]]) {
      arguments.emplace_back("-1");
    } else {
      for (const std::int64_t size : node.sizes) arguments.push_back(text(size));
    }
    arguments.insert(arguments.end(), node.options.begin(), node.options.end());
    return arguments;
  }

  std::string call(Id id) const {
    const Node& node = graph_.nodes[id];
    Texts operands;
    for (const Id operand : node.operands) operands.push_back(values_[operand].code);
    std::string callee = node.kind == Kind::layer ? member_name(id) : function_name(graph_, node);
    if (node.kind == Kind::function)
      callee = with_arguments(callee, template_arguments(node, callee));
    if (node.name == "fake_quantize")
      callee += text("<", literal(node.number, true), ", ", node.sizes[0], ">");
    if (node.name == "leaky_relu" || node.name == "elu") {
      const std::string constant = literal(graph_.operand(node, 1).number, true);
      if (constant != (node.name == "elu" ? "1.0" : "0.01")) callee += "<" + constant + ">";
      operands.pop_back();
    }
    return callee + "(" + joined_text(operands) + ")";
  }

  const Graph& graph_;
  const Members& members_;
  Names& names_;
  const Dims readers_;
  std::vector<Expression> values_{graph_.nodes.size()};
  std::vector<bool> is_inline_ = std::vector<bool>(graph_.nodes.size());
  std::string body_;
  std::size_t variables_ = 0;
};

}  // namespace

std::string function_name(const Graph& graph, const Node& node) {
  if (node.name == "permute" && moved_axes(node).size() == 2) return "transpose";
  if (node.name != "reshape") return node.name;
  const Dims& from = graph.operand(node, 0).shape;
  if (extra_axis(from, node.shape) != none) return "squeeze";
  if (extra_axis(node.shape, from) != none) return "unsqueeze";
  return node.shape.size() == 1 && !node.timed ? "flatten" : "reshape";
}

std::string write_forward(const Graph& graph, const Members& members, Names& names) {
  return Writer{graph, members, names}.write();
}

std::string code_line(std::size_t indent, const std::string& code) {
  std::string lines;
  std::string_view rest = code;
  for (std::size_t margin = indent;; margin = indent + 4) {
    const std::size_t room = line_width - margin;
    const std::size_t comma = rest.size() > room ? rest.rfind(", ", room - 1) : std::string::npos;
    lines.append(margin, ' ')
        .append(rest.substr(0, comma == std::string::npos ? comma : comma + 1));
    lines += '\n';
    if (comma == std::string::npos) return lines;
    rest.remove_prefix(comma + 2);
  }
}

std::string shape_label(const Node& node) {
  const std::string sizes = joined_text(node.shape);
  return text("[", node.timed ? (sizes.empty() ? "time" : "time, ") : "", sizes, "]");
}

}  // namespace tautnn::importer
