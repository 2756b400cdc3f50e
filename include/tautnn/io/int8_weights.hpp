// Saves and loads an int8 model as a safetensors file, in no target's order.
//
// Task n has the tensors "int8/n.weight", ".weight_scale" and ".bias" if it is a filter, and
// "int8/n.values" if it is a table or a constant. "int8/scales" and "int8/zero_points" are those of
// all tasks' results. What float layers read keeps its own key.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tautnn/int8/model.hpp"
#include "tautnn/io/weights.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

template <class T>
inline constexpr const Dtype& int8_dtype_of = sizeof(T) == 1          ? i8
                                              : std::is_integral_v<T> ? i32
                                                                      : f32;

/// The tensors that float tasks read, at their places among the floats. Derived ones are stored.
inline Slots float_slots(const int8::Outline& outline, const Slots& all) {
  Slots slots;
  for (std::size_t j = 0; j < outline.places.size(); ++j) {
    if (outline.places[j] == none) continue;
    Slot& slot = slots.emplace_back(Slot{all[j].key, all[j].state, outline.places[j]});
    if (slot.state.role == Role::derived) slot.state.role = Role::buffer;
  }
  return slots;
}

/// Calls `visit(key, values, shape)` for each tensor of a task. A scale may also be a single one.
template <class Numbers, class Visit>
void for_each_tensor(const int8::Task& task, Numbers& numbers, const Visit& visit) {
  using Extents = std::vector<std::size_t>;
  const std::string prefix = text("int8/", task.number, ".");
  const int8::FilterShape& shape = task.shape;
  if (task.job == int8::Job::filter) {
    visit(prefix + "weight", numbers.bytes,
          Extents{shape.outputs, shape.down.taps, shape.across.taps, shape.inputs / shape.groups});
    visit(prefix + "weight_scale", numbers.scales,
          Extents{numbers.scales.size() == 1 ? 1 : shape.outputs});
    visit(prefix + "bias", numbers.bias, Extents{shape.outputs});
  } else if (task.job == int8::Job::table || task.job == int8::Job::constant) {
    visit(prefix + "values", numbers.bytes,
          Extents{task.job == int8::Job::table ? 256 : task.size});
  }
}

inline std::string tasks_digest(const int8::Outline& outline) {
  return std::string{Digits(outline.digest, 16).view()};
}

inline void save_numbers(const Description& network, const int8::Outline& outline,
                         const int8::Numbers& numbers, const std::filesystem::path& path,
                         const Metadata& metadata) {
  TensorFileWriter writer;
  write_metadata(writer, metadata);
  writer.metadata[own_key("version")] = int8_format_version;
  writer.metadata[own_key("tasks")] = tasks_digest(outline);
  write_calls(writer, network.calls);
  const auto add = [&]<class T>(const std::string& key, const std::vector<T>& values,
                                const std::vector<std::size_t>& shape) {
    writer.add(key, int8_dtype_of<T>, shape, [&](std::size_t i) {
      if constexpr (std::is_integral_v<T>)
        return static_cast<std::uint64_t>(std::int64_t{values[i]});
      else
        return static_cast<std::uint64_t>(math::to_bits(values[i]));
    });
  };
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  for (const std::size_t t : outline.numbered) {
    for_each_tensor(outline.tasks[t], numbers.tasks[t], add);
    scales.push_back(numbers.tasks[t].result.scale);
    zero_points.push_back(numbers.tasks[t].result.zero_point);
  }
  add("int8/scales", scales, {scales.size()});
  add("int8/zero_points", zero_points, {scales.size()});
  write_tensors(writer, float_slots(outline, network.tensors), numbers.floats.data(),
                path_text(path));
  writer.write(path);
}

/// Takes a file's tensors one by one, and notes what is wrong with them.
class Int8Reader {
 public:
  explicit Int8Reader(TensorFile& file) : file_(file), unread_(file.header.tensors) {}

  /// Leaves `values` with the size of `shape`, whatever the file holds.
  template <class T>
  void operator()(const std::string& key, std::vector<T>& values,
                  const std::vector<std::size_t>& shape) {
    std::size_t count = 1;
    for (const std::size_t extent : shape) count *= extent;
    values.assign(count, 1);
    const std::optional<Entry> entry = take(key);
    if (!entry) return;
    const Dtype& dtype = int8_dtype_of<T>;
    if (entry->dtype != dtype.name || !std::ranges::equal(entry->shape, shape)) {
      return note(key, text("expected ", dtype.name, " of shape ", shape_text(shape), ", found ",
                            one_line(entry->dtype), " of shape ", shape_text(entry->shape)));
    }
    if (!fills(*entry, dtype, entry->offsets[1] - entry->offsets[0]))
      return note(key, "its offsets do not suit its shape");
    const std::string_view bytes = file_.bytes_of(*entry);
    for (std::size_t i = 0; i < count; ++i) {
      const auto bits = static_cast<std::uint32_t>(bits_at(bytes, i, dtype.bytes));
      if constexpr (std::is_integral_v<T>) {
        values[i] = static_cast<T>(bits);
      } else {
        values[i] = TAUTNN_BIT_CAST(float, bits);
        if (!int8::is_scale(values[i]))
          return note(key, text("element ", i, " is no positive scale"));
      }
    }
  }

  void read(const Slot& slot, float* floats) {
    const std::optional<Entry> entry = take(slot.key);
    const std::string problem = entry ? read_entry(file_, *entry, slot, floats) : "";
    if (!problem.empty()) note(slot.key, problem);
  }

  bool has_one_element(const std::string& key) const {
    const auto found = unread_.find(key);
    return found != unread_.end() && found->second.shape == std::vector<std::uint64_t>{1};
  }

  void note(std::string_view key, std::string_view problem) {
    problems_.push_back(text(in_quotes(key), ": ", problem));
  }

  /// Throws with every problem.
  void finish() {
    for (const auto& tensor : unread_) note(tensor.first, "is not in the model");
    refuse_misfit(file_.name, problems_);
  }

 private:
  std::optional<Entry> take(const std::string& key) {
    auto node = unread_.extract(key);
    if (node) return std::move(node.mapped());
    note(key, "is missing from the file");
    return std::nullopt;
  }

  TensorFile& file_;
  decltype(Header::tensors) unread_;
  Problems problems_;
};

inline void expect_int8_of(const Description& network, const int8::Outline& outline,
                           const TensorFile& file) {
  if (!holds_int8(file))
    fail(file.name, " holds no int8 model; load it into a float Model, and quantize that");
  const std::string difference =
      network_difference(network.calls, read_calls(file), Agreement::weights);
  if (!difference.empty()) refuse_misfit(file.name, {difference});
  if (own_entry(file, "tasks") != tasks_digest(outline))
    refuse_misfit(file.name, {"it is of another network, which has other sizes or int8 layers"});
}

inline int8::Numbers read_numbers(const Description& network, const int8::Outline& outline,
                                  TensorFile& file) {
  expect_int8_of(network, outline, file);
  const std::size_t count = outline.tasks.size();
  int8::Numbers numbers{std::vector<int8::TaskNumbers>(count), std::vector<float>(outline.floats)};
  Int8Reader reader{file};
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  reader("int8/scales", scales, {count});
  reader("int8/zero_points", zero_points, {count});
  const auto stored = [&](const int8::Task& task) {
    return Quantization{scales[task.number], zero_points[task.number]};
  };
  for (const std::size_t t : outline.numbered) {
    const int8::Task &task = outline.tasks[t], &owner = outline.tasks[task.owner];
    int8::TaskNumbers& own = numbers.tasks[t];
    own.result = stored(task);
    if (own.result.zero_point < -128 || own.result.zero_point > 127) {
      reader.note("int8/zero_points", text("element ", task.number, " is no int8"));
    } else if (own.result != (int8::is_fixed(owner.fixed) ? owner.fixed : stored(owner))) {
      reader.note("int8/scales", text("element ", task.number,
                                      " or its zero point is not what the network calls for"));
    }
    if (reader.has_one_element(text("int8/", task.number, ".weight_scale"))) own.scales.resize(1);
    for_each_tensor(task, own, [&](auto&&... tensor) { reader(tensor...); });
  }
  for (const Slot& slot : float_slots(outline, network.tensors))
    reader.read(slot, numbers.floats.data());
  reader.finish();
  return numbers;
}

template <class Source, class Net>
LoadResult load_int8(const Source& source, Model<Net, std::int8_t>& model) {
  TensorFile file{source, parse_json<>};
  LoadResult result{read_metadata(file)};
  Model<Net, std::int8_t> loaded{read_numbers(describe<Net>(), int8::outline_of<Net>(), file), {}};
  keep_names_in(loaded, result);
  model = std::move(loaded);
  return result;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io

namespace tautnn::inline TAUTNN_TARGET {

/// Writes an int8 model, with the names that came with it for each list that `metadata` lacks.
template <class Net>
void save(const Model<Net, std::int8_t, Cpu>& model, const std::filesystem::path& path,
          const Metadata& metadata = {}) {
  namespace io = detail::io;
  if (!model.is_ready(detail::default_reporter())) return;
  io::save_numbers(io::describe<Net>(), detail::int8::outline_of<Net>(), model.numbers(), path,
                   io::completed(metadata, io::names_kept_by(model)));
}

template <class Net>
void save(const View<Net, std::int8_t, Cpu>&, const std::filesystem::path&, const Metadata& = {}) {
  static_cast<void>(&fault::int8_view_not_stored<Net>);
}

/// Reads what `save` wrote of the same network in int8. If anything is wrong it throws an `Error`,
/// and leaves the model as it was.
template <class Net>
LoadResult load(Model<Net, std::int8_t, Cpu>& model, const std::filesystem::path& path) {
  return detail::io::load_int8(path, model);
}

template <class Net>
LoadResult load(Model<Net, std::int8_t, Cpu>& model, std::span<const std::byte> bytes) {
  return detail::io::load_int8(bytes, model);
}

template <class Net>
LoadResult load(Model<Net, std::int8_t, Cpu>& model, std::span<const unsigned char> bytes) {
  return load(model, std::as_bytes(bytes));
}

}  // namespace tautnn::inline TAUTNN_TARGET
