// A network that owns its weights.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include "tautnn/infer/new_weights.hpp"
#include "tautnn/infer/shared_block.hpp"
#include "tautnn/infer/view.hpp"
#include "tautnn/math/random.hpp"
#include "tautnn/weights/derive.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// A `View` that owns its weights, in one block that it allocates when it is made. The block never
/// moves, so the Views, Streams and Trainers of a model stay valid when it is assigned to. Its
/// Streams and Trainers share the block, and follow the model when it is moved.
template <class Net, class T = float, class Backend = Cpu>
class Model : public View<Net, T, Backend>,
              public detail::SingleSample<Model<Net, T, Backend>, Net, T, Backend> {
  using Base = View<Net, T, Backend>;
  using Block = detail::SharedBlock<Backend, T>;
  using Single = detail::SingleSample<Model, Net, T, Backend>;
  using Weights = detail::OwnedWeights<Net, Backend, T>;
  static constexpr std::size_t size = weight_count<Net>, room = Weights::size;

 public:
  using typename Single::Prediction;
  using typename Single::Sample;

  /// Starts each tensor as its layer says. A seed gives the same values with every compiler,
  /// standard library and back end.
  Model() : Model(Seed{}) {}
  explicit Model(Seed seed) : Model(Block(room), seed) {
    const Random random{seed};
    std::size_t index = 0;
    for (const detail::StoredTensor& tensor : detail::layout<Net>.tensors) {
      const Random own = random.fork(index++);
      Backend::write(block_.data() + tensor.offset, tensor.state.size(),
                     [&](std::size_t i) { return tensor.state.init.draw(own, i); });
    }
    derive();
  }

  /// Copies the weights of a View or Model of any precision and back end.
  template <math::Real U, class Other>
  explicit Model(const View<Net, U, Other>& source) : Model(Block(room), Seed{}) {
    if (!detail::check_present(source.tensors(), detail::default_reporter())) return;
    Other::read(source.data(), size, [&](const U* host) {
      Backend::write(block_.data(), size, [&](std::size_t i) { return host[i]; });
    });
    if constexpr (sizeof(U) > sizeof(T)) {  // A value may have overflowed.
      Backend::read(block_.data(), size, [](const T* host) {
        return detail::check_block<Net>(host, detail::default_reporter());
      });
    }
    derive();
  }

  template <class Other>
  explicit Model(const View<Net, std::int8_t, Other>&) = delete;  // Keep the float model instead.

  template <math::Real U, class Other>
  explicit Model(const Model<Net, U, Other>& source)
      : Model(static_cast<const View<Net, U, Other>&>(source)) {
    seed_ = source.seed();
    keep_names(source.kept_names());
  }

  Model(const Model& other) : Model(Block(room), other.seed_) { *this = other; }

  Model(Model&& other) noexcept : Model(std::move(other.block_), other.seed_) {
    other.point_at({});
  }

  Model& operator=(const Model& other) {
    if (this != &other) copy(other);
    return *this;
  }

  /// Takes the other's block only if it has none, as in the middle of a swap. Otherwise it copies,
  /// and takes over the other's streams and trainers.
  Model& operator=(Model&& other) noexcept(false) {
    if (this == &other) return *this;
    if (block_.data() == nullptr) {
      block_ = std::move(other.block_);
      this->point_at(block_.data());
      other.point_at({});
      seed_ = other.seed_;
    } else if (copy(other)) {
      other.block_.bequeath(block_);
    }
    return *this;
  }

  ~Model() = default;

  /// The calls of a View. Single samples are faster here, with a packed copy of the weights.
  /// They add in another order, so their last bits may differ from a View's.
  using Single::operator();

  template <detail::Batch E, class... Rest>
    requires(!Single::template are_spans<const E&, Rest...>)
  auto operator()(const E& x, Rest&&... rest) const {
    return detail::Batches<Backend>::template predict<Net, T>(tensors(), x, rest...);
  }

  /// Replaces the tensor with this state_dict key by an xtensor expression of PyTorch's shape.
  template <detail::Batch E>
  void set(std::string_view key, const E& values) {
    detail::Batches<Backend>::set(*this, key, values);
  }

  /// Replaces the tensor with this key by `values`, in PyTorch's order.
  void set(std::string_view key, std::span<const T> values) noexcept(detail::on_host<Backend>) {
    set(key, values, detail::call_misuse_handler);
  }

  /// The same for a list: `model.set("0.weight", {1, 2, 3, 4})`.
  void set(std::string_view key, std::initializer_list<T> values) {
    set(key, {values.begin(), values.size()}, detail::default_reporter());
  }

  /// As `set`, but wrong values are reported in the result. Like each of the next calls, it then
  /// changes nothing.
  SetResult try_set(std::string_view key,
                    std::span<const T> values) noexcept(detail::on_host<Backend>) {
    SetResult result;
    set(key, values, detail::NoteIn{&result});
    return result;
  }

  SetResult try_set(std::string_view key,
                    std::initializer_list<T> values) noexcept(detail::on_host<Backend>) {
    return try_set(key, std::span{values.begin(), values.size()});
  }

  /// Replaces some tensors, from pairs of a key and its values:
  /// `model.try_set({{"0.weight", weight}, {"0.bias", bias}})`, or a `std::map` of `std::vector`s.
  template <detail::NamedTensors<T> Named = detail::NamedTensorList<T>>
  SetResult try_set(const Named& named) {
    return set_named(named, false);
  }

  /// The same, but a missing tensor is an error.
  template <detail::NamedTensors<T> Named = detail::NamedTensorList<T>>
  SetResult try_set_all(const Named& named) {
    return set_named(named, true);
  }

  /// Replaces all tensors, from their values one after another as `tensor_list<Net>` has them.
  SetResult try_set_all(std::span<const T> values) noexcept(detail::on_host<Backend>) {
    SetResult result;
    const detail::NoteIn report{&result};
    if (!detail::check_present(tensors(), report) || !detail::check_listed<Net>(values, report))
      return result;
    for (const ListedTensor& tensor : tensor_list<Net>)
      write(detail::find_tensor<Net>(tensor.key), values.subspan(tensor.offset, tensor.size));
    derive();
    return result;
  }

  /// Replaces all `weight_count<Net>` values, given on the host in the order of `data()`.
  void set_weights(std::span<const T, size> values) {
    const MisuseHandler report = detail::default_reporter();
    if (!detail::check_present(tensors(), report) ||
        !detail::check_block<Net>(values.data(), report))
      return;
    Backend::copy_from_host(values.data(), size, block_.data());
    derive();
  }

  /// The seed that it was made with, which its Trainers draw dropout masks from.
  Seed seed() const noexcept { return seed_; }

  /// The names of its columns and classes that came with its weights, for `save`. May be null.
  detail::KeptNames kept_names() const noexcept { return block_.names(); }
  void keep_names(detail::KeptNames names) noexcept { block_.keep_names(std::move(names)); }

  /// The weights, as the engine addresses them.
  detail::OwnedWeights<Net, Backend, const T> tensors() const noexcept {
    return {Base::tensors().block};
  }

  /// The same for a Trainer, which calls `detail::derive` after each change.
  Weights mutable_tensors() noexcept { return {block_.data()}; }

  /// What its Streams and Trainers take their share of.
  const Block& shared_block() const noexcept { return block_; }

 private:
  Model(Block block, Seed seed) noexcept
      : Base(block.data(), detail::Index<size>{}), block_(std::move(block)), seed_(seed) {}

  /// Whether `other` had weights to copy.
  bool copy(const Model& other) {
    if (!detail::check_present(other.tensors(), detail::default_reporter())) return false;
    if (block_.data() == nullptr) {  // It was moved from.
      block_ = Block(room);
      this->point_at(block_.data());
    }
    Backend::copy(other.data(), room, block_.data());
    seed_ = other.seed_;
    keep_names(other.kept_names());
    return true;
  }

  void set(std::string_view key, std::span<const T> values, auto report) {
    const std::size_t index = detail::check_tensor<Net>(key, values, report);
    if (index == detail::none || !detail::check_present(tensors(), report)) return;
    write(index, values);
    derive();
  }

  SetResult set_named(const auto& named, bool whole) {
    SetResult result;
    const detail::NoteIn report{&result};
    if (!detail::check_present(tensors(), report) ||
        !detail::check_tensors<Net, T>(named, whole, report))
      return result;
    for (const auto& [key, values] : named) write(detail::find_tensor<Net>(key), values);
    derive();
    return result;
  }

  /// Stores `values`, which are in PyTorch's order, as the tensor with this index.
  void write(std::size_t index, std::span<const T> values) {
    const detail::StoredTensor& tensor = detail::layout<Net>.tensors[index];
    Backend::write(block_.data() + tensor.offset, tensor.state.size(), [&](std::size_t stored) {
      return detail::stored_value(tensor.state, [&](std::size_t i) { return values[i]; }, stored);
    });
  }

  void derive() { detail::derive<Net, typename Backend::Engine>(mutable_tensors()); }

  Block block_;
  Seed seed_;
};

}  // namespace tautnn::inline TAUTNN_TARGET
