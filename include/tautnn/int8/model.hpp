// An int8 network that owns its weights.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "tautnn/int8/packing.hpp"
#include "tautnn/int8/view.hpp"

namespace tautnn::inline TAUTNN_TARGET {

/// What `quantize` returns and `load` fills. Its packed weights never move once it has any, so its
/// Views stay valid when it is assigned to.
template <class Net>
class Model<Net, std::int8_t, Cpu> : public View<Net, std::int8_t> {
  using Base = View<Net, std::int8_t>;
  using Program = detail::int8::Program<Net>;
  static constexpr Int8Target target = detail::int8::native_target;

 public:
  static constexpr bool holds_int8 = true;

  /// Without weights, until it is loaded or assigned to.
  Model() noexcept : Base(Program{}) {}

  explicit Model(detail::int8::Numbers numbers, detail::KeptNames names) : Model() {
    take(std::make_shared<const detail::int8::Numbers>(std::move(numbers)), std::move(names));
  }

  template <class T, class Backend>
    requires math::Real<T>
  explicit Model(const View<Net, T, Backend>&) = delete;  // Call quantize(model, inputs).

  Model(const Model& other) : Model() {
    if (other.numbers_) take(other.numbers_, other.names_);
  }

  Model(Model&& other) noexcept : Model() { swap_with(other); }

  Model& operator=(const Model& other) {
    if (this != &other && other.is_ready(detail::default_reporter()))
      take(other.numbers_, other.names_);
    return *this;
  }

  /// Takes the other's weights only if it has none. Otherwise it copies.
  Model& operator=(Model&& other) noexcept(false) {
    if (numbers_)
      *this = std::as_const(other);
    else
      swap_with(other);
    return *this;
  }

  ~Model() = default;

  /// The names of its columns and classes, for `save`. May be null.
  detail::KeptNames kept_names() const noexcept { return names_; }
  void keep_names(detail::KeptNames names) noexcept { names_ = std::move(names); }

  /// Its numbers in no target's order, for files. It must have weights.
  const detail::int8::Numbers& numbers() const noexcept { return *numbers_; }

 private:
  void take(std::shared_ptr<const detail::int8::Numbers> numbers, detail::KeptNames names) {
    namespace int8 = detail::int8;
    if constexpr (int8::has_plan<Net>) {
      const int8::Packed block = int8::pack_tasks(int8::outline_of<Net>(), *numbers, target, true);
      if (!numbers_) {
        words_ = detail::AlignedBuffer<std::int32_t>(block.words.size());
        floats_ = detail::AlignedBuffer<float>(block.floats.size());
      }
      std::copy(block.words.begin(), block.words.end(), words_.data());
      std::copy(block.floats.begin(), block.floats.end(), floats_.data());
      this->point_at(
          {words_.data(), floats_.data(), &int8::run_tasks<Net, target, int8::AnyForm>, true});
    }
    numbers_ = std::move(numbers);
    names_ = std::move(names);
  }

  void swap_with(Model& other) noexcept {
    const Program own = this->program();
    this->point_at(other.program());
    other.point_at(own);
    std::swap(words_, other.words_);
    std::swap(floats_, other.floats_);
    numbers_.swap(other.numbers_);
    names_.swap(other.names_);
  }

  detail::AlignedBuffer<std::int32_t> words_;
  detail::AlignedBuffer<float> floats_;
  std::shared_ptr<const detail::int8::Numbers> numbers_;
  detail::KeptNames names_;
};

}  // namespace tautnn::inline TAUTNN_TARGET
