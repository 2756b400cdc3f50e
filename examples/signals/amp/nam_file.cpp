#include "nam_file.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <initializer_list>
#include <limits>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace amp {
namespace {

using Json = nlohmann::json;

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw std::runtime_error(text(parts...));
}

/// A value for a message, cut short, and without control characters.
std::string brief(const Json& value) {
  if (value.is_structured()) return text("an ", value.type_name());
  const std::string whole = value.dump(-1, ' ', true);
  return whole.size() > 60 ? whole.substr(0, 60) + "..." : whole;
}

/// A value in the file, which knows its key. Asking for what it is not throws.
struct Field {
  const Json* json;
  std::string_view key;

  [[noreturn]] void should_be(std::string_view expected) const {
    fail('"', key, "\" should be ", expected, ", but is ", brief(*json));
  }

  bool has(const char* name) const { return json->contains(name) && !json->at(name).is_null(); }

  Field operator[](const char* name) const {
    if (!json->is_object()) should_be("an object");
    if (!has(name)) fail('"', name, "\" is missing");
    return {&json->at(name), name};
  }

  std::vector<Field> list() const {
    if (!json->is_array() || json->empty()) should_be("a list with something in it");
    std::vector<Field> fields;
    for (const Json& element : *json) fields.push_back({&element, key});
    return fields;
  }

  /// A list, or else one value that stands for `count`.
  std::vector<Field> each_of(std::size_t count) const {
    return json->is_array() ? list() : std::vector<Field>(count, *this);
  }

  double number() const {
    if (!json->is_number() || std::abs(json->get<double>()) > std::numeric_limits<float>::max())
      should_be("a number that fits a float");
    return json->get<double>();
  }

  std::size_t count() const {
    if (number() < 1 || number() > 1e6 || number() != std::floor(number()))
      should_be("a whole number from 1 to 1000000");
    return static_cast<std::size_t>(number());
  }

  bool flag() const {
    if (!json->is_boolean()) should_be("true or false");
    return json->get<bool>();
  }

  std::string string() const {
    if (!json->is_string()) should_be("a string");
    return json->get<std::string>();
  }
};

/// Whether a setting changes nothing: it is switched off, or it counts groups or channels and is 1.
bool is_neutral(std::string_view key, const Json& value) {
  if (key.starts_with("groups") || key == "condition_size" || key == "head_dilation" ||
      key == "in_channels" || key == "out_channels")
    return value == 1;
  const auto is_off = [](const Json& part) {
    return part.is_null() || (part.is_boolean() && !part.get<bool>()) || part == "none" ||
           (part.contains("active") && part.at("active") == Json(false));
  };
  return value.is_array() ? std::all_of(value.begin(), value.end(), is_off) : is_off(value);
}

/// Refuses each setting of `object` that is neither `understood` nor neutral. So a feature that
/// later versions add is never passed over.
void refuse_others(Field object, std::initializer_list<std::string_view> understood) {
  if (!object.json->is_object()) object.should_be("an object");
  std::string found;
  for (const auto& [key, value] : object.json->items()) {
    const bool is_understood = std::count(understood.begin(), understood.end(), key) > 0;
    if (is_understood || is_neutral(key, value)) continue;
    found += text(found.empty() ? "" : ", ", brief(key));
    if (value.is_primitive()) found += text(": ", brief(value));
  }
  if (!found.empty()) fail("it has ", found, ", which the player does not support");
}

std::string read_activation(Field activation) {
  const bool has_options = activation.json->is_object();
  const std::string type = (has_options ? activation["type"] : activation).string();
  if (type != "LeakyReLU") return type == "Tanh" ? type : brief(type);
  const double slope =
      activation.has("negative_slope") ? activation["negative_slope"].number() : 0.01;
  return text("LeakyReLU(", slope, ")");
}

/// Version 0.5 has one kernel size and activation for a stack, and later ones have lists.
Stack read_stack(Field layer) {
  // A secondary activation is only used by a gate.
  refuse_others(
      layer, {"input_size", "channels", "bottleneck", "dilations", "kernel_size", "kernel_sizes",
              "activation", "secondary_activation", "head", "head_size", "head_bias", "layer1x1"});
  Stack stack{.inputs = layer["input_size"].count(), .channels = layer["channels"].count()};
  if (layer.has("bottleneck") && layer["bottleneck"].count() != stack.channels)
    fail("it has a \"bottleneck\", which the player does not support");
  if (layer.has("layer1x1")) {
    refuse_others(layer["layer1x1"], {"active"});
    if (!layer["layer1x1"]["active"].flag()) fail("it lacks \"layer1x1\", which the player needs");
  }

  for (const Field dilation : layer["dilations"].list())
    stack.dilations.push_back(dilation.count());
  const std::size_t blocks = stack.dilations.size();
  const Field sizes = layer[layer.has("kernel_sizes") ? "kernel_sizes" : "kernel_size"];
  for (const Field size : sizes.each_of(blocks)) stack.kernel_sizes.push_back(size.count());
  for (const Field activation : layer["activation"].each_of(blocks))
    stack.activations.push_back(read_activation(activation));

  if (layer.has("head")) {
    const Field head = layer["head"];
    refuse_others(head, {"out_channels", "kernel_size", "bias"});
    stack.head_channels = head["out_channels"].count();
    stack.head_kernel_size = head["kernel_size"].count();
    stack.head_bias = head["bias"].flag();
  } else {
    stack.head_channels = layer["head_size"].count();
    stack.head_bias = layer["head_bias"].flag();
  }
  return stack;
}

/// The values with a space before each, or just one if all are alike.
template <class Value>
std::string joined(const std::vector<Value>& values) {
  if (values == std::vector(values.size(), values[0])) return text(' ', values[0]);
  std::string all;
  for (const Value& value : values) all += text(' ', value);
  return all;
}

std::string describe(const Stack& stack) {
  return text(stack.inputs, " to ", stack.channels, " channels in ", stack.dilations.size(),
              stack.dilations.size() == 1 ? " block" : " blocks", ", activation",
              joined(stack.activations), ", kernel", joined(stack.kernel_sizes), ", dilation",
              joined(stack.dilations), ", a head of ", stack.head_channels, " with kernel ",
              stack.head_kernel_size, stack.head_bias ? " and" : " and no", " bias");
}

std::vector<float> read_weights(Field model, const std::string& name, std::size_t expected) {
  std::vector<float> weights;
  for (const Field weight : model["weights"].list())
    weights.push_back(static_cast<float>(weight.number()));
  if (weights.size() != expected)
    fail(name, " has ", expected, " weights, but the file has ", weights.size());
  return weights;
}

std::optional<int> read_rate(Field model) {
  if (!model.has("sample_rate") || model["sample_rate"].number() == -1) return std::nullopt;
  // Strings cannot be synthesised at lower rates, and no amplifier is captured at them.
  if (model["sample_rate"].count() < 8000) model["sample_rate"].should_be("at least 8000");
  return static_cast<int>(model["sample_rate"].count());
}

Capture read_wavenet(Field model) {
  // The last weight replaces "head_scale".
  refuse_others(model["config"], {"layers", "head_scale"});
  std::vector<Stack> stacks;
  for (const Field layer : model["config"]["layers"].list()) stacks.push_back(read_stack(layer));

  std::string known, found;
  for (const WaveNet& net : wavenets()) {
    known += text(known.empty() ? "" : ", ", net.name);
    if (net.stacks != stacks) continue;
    const std::string name = "WaveNet " + net.name;
    return {name, read_rate(model),
            [make = net.make, weights = read_weights(model, name, net.weight_count)] {
              return make(weights);
            }};
  }
  for (const Stack& stack : stacks) found += text(found.empty() ? "" : "; then ", describe(stack));
  fail("it is a WaveNet of ", found, ". The player has only these: ", known);
}

Capture read_lstm(Field model, std::size_t block) {
  const Field config = model["config"];
  refuse_others(config, {"input_size", "num_layers", "hidden_size"});
  if (config["input_size"].count() != 1) config["input_size"].should_be("1");
  const LstmSize size{config["num_layers"].count(), config["hidden_size"].count()};
  const std::string name = "LSTM " + size.name();
  // NAM core gives it whole blocks of silence: half a second, or one if the rate is unknown.
  const std::optional<int> rate = read_rate(model);
  const std::size_t least = rate ? static_cast<std::size_t>(*rate / 2) : 1;
  const std::size_t silence = (least + block - 1) / block * block;

  std::string known;
  for (const Lstm& net : lstms()) {
    known += text(known.empty() ? "" : ", ", net.size.name());
    if (net.size.levels != size.levels || net.size.hidden < size.hidden) continue;
    return {
        name, rate,
        [make = net.make, size, silence, weights = read_weights(model, name, size.weight_count())] {
          return make(size, weights, silence);
        }};
  }
  fail("it is an ", name, ". The player has only these, and narrower ones: ", known);
}

/// The first network whose "max_value" is above `size`, or else the last.
Field choose_network(Field container, double size) {
  const std::vector<Field> entries = container["config"]["submodels"].list();
  for (const Field entry : entries) {
    if (size < entry["max_value"].number()) return entry["model"];
  }
  return entries.back()["model"];
}

/// The architecture comes first, since another version would not help with that.
std::string architecture_of(Field model, bool may_contain) {
  std::string name = model["architecture"].string();
  if (name != "WaveNet" && name != "LSTM" && !(may_contain && name == "SlimmableContainer"))
    fail("its architecture is ", brief(name), ", and the player has WaveNet and LSTM");
  const std::string version = model["version"].string();
  if (!version.starts_with("0.5.") && !version.starts_with("0.6.") && !version.starts_with("0.7."))
    model["version"].should_be("0.5.x, 0.6.x or 0.7.x");
  return name;
}

Capture read_model(Field file, double size, std::size_t block) {
  const bool is_container = architecture_of(file, true) == "SlimmableContainer";
  const Field model = is_container ? choose_network(file, size) : file;
  const std::string architecture = architecture_of(model, false);
  Capture capture = architecture == "LSTM" ? read_lstm(model, block) : read_wavenet(model);
  if (!capture.rate) capture.rate = read_rate(file);
  return capture;
}

}  // namespace

Capture read_nam(const std::filesystem::path& path, double size, std::size_t block) {
  try {
    std::ifstream file{path, std::ios::binary};
    if (!file || std::filesystem::is_directory(path)) fail("it cannot be opened as a file");
    const Json json = Json::parse(file);
    if (!json.is_object()) fail("it holds ", brief(json), ", and no model");
    return read_model({&json, ""}, size, block);
  } catch (const Json::parse_error& error) {
    fail(path.string(), ": it is not valid JSON, at its byte ", error.byte);
  } catch (const Json::out_of_range&) {
    fail(path.string(), ": it holds a number that is too large");
  } catch (const std::runtime_error& error) {
    fail(path.string(), ": ", error.what());
  }
}

}  // namespace amp
