// A network over weights that something else owns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "tautnn/infer/single_sample.hpp"
#include "tautnn/weights/exported.hpp"
#include "tautnn/weights/named.hpp"

namespace tautnn::detail {

/// A Model, whose weights are its own.
template <class Network>
concept OwnsWeights =
    requires(std::remove_const_t<Network>& network) { network.mutable_tensors(); };

/// An argument of type `Owner&&` that takes its weights with it at the end of the expression.
template <class Owner>
concept TemporaryOwner = !std::is_reference_v<Owner> &&
                         (OwnsWeights<Owner> || requires { typename Owner::allocator_type; });

}  // namespace tautnn::detail

namespace tautnn::inline TAUTNN_TARGET {

/// Evaluates `Net` with weights in flash, a mapping or static memory, which must outlive it. A
/// `Model` is a View too. Every call is const and thread-safe.
template <class Net, class T = float, class Backend = Cpu>
class View : public detail::SingleSample<View<Net, T, Backend>, Net, T, Backend> {
  static_assert(detail::checked<Net>);
  static_assert(math::Real<T>, "tautnn: a network computes in float or double");
  using Single = detail::SingleSample<View, Net, T, Backend>;

 public:
  using Network = Net;
  using Element = T;
  using Device = Backend;
  using ConstPointer = detail::PointerTo<Backend, const T>;

  /// `weights` holds each layer's parameters in declaration order, with a Linear's weight as
  /// [in][out], and then the buffers.
  template <std::size_t N>
  constexpr explicit View(const std::array<T, N>& weights) noexcept
      : View(start_of(weights), detail::Index<N>{}) {}

  template <std::size_t N>
  constexpr explicit View(const T (&weights)[N]) noexcept : View(&weights[0], detail::Index<N>{}) {}

  template <std::size_t N>
  View(const std::array<T, N>&&) = delete;

  /// The weights of `export_header`. Those of another architecture are a compile error.
  template <unsigned Version, std::uint64_t Signature, class U, std::size_t N>
  constexpr explicit View(const ExportedWeights<Version, Signature, U, N>& weights) noexcept
      : View(detail::accept_exported<Net, T>(weights)) {}

  template <unsigned Version, std::uint64_t Signature, class U, std::size_t N>
  View(const ExportedWeights<Version, Signature, U, N>&&) = delete;

  template <class Weights>
    requires(Weights::holds_int8)
  constexpr explicit View(const Weights&) noexcept
      : View(fault::no_weights<T, detail::block_size<Net>>) {
    static_cast<void>(&fault::exported_in_other_precision<T, std::int8_t>);
  }

  /// A span of another size than `weight_count<Net>` is reported, and stops the program.
  constexpr explicit View(std::span<const T> weights) noexcept : data_(start_of(weights)) {
    if (weights.size() == weight_count<Net>) return;
    detail::call_misuse_handler(detail::misuse("%s needs %.0f weights, but the span holds %.0f",
                                               "the View", weight_count<Net>, weights.size()));
    TAUTNN_TRAP();
  }

  // Compilers print the next lines.
  template <detail::TemporaryOwner Owner>
  View(Owner&&) = delete;  // A View of a temporary would dangle. Keep the Model or the vector.
  template <detail::TemporaryOwner Owner>
  View& operator=(Owner&&) = delete;  // A View of a temporary would dangle. Keep the Model.

  using Single::operator();

  /// A batch: for each input, any xtensor expression with a sample for each first index. Throws
  /// `Error` for another shape. Needs <tautnn/tautnn.hpp>.
  template <detail::Batch E, class... Rest>
    requires(!Single::template are_spans<const E&, Rest...>)
  auto operator()(const E& x, Rest&&... rest) const {
    return detail::Batches<Backend>::template predict<Net, T>(tensors(), x, rest...);
  }

  /// A copy of the tensor with this state_dict key, as an xarray of PyTorch's shape. Needs
  /// <tautnn/tautnn.hpp>.
  template <class Hosted = Backend>
  decltype(auto) get(std::string_view key) const {
    detail::check_present(tensors(), detail::default_reporter());
    return detail::Batches<Hosted>::template get<Net, T>(
        key, [&](std::size_t index) { return tensor_at(index); });
  }

  /// Copies the tensor with this key to `values`, in PyTorch's order.
  void get(std::string_view key, std::span<T> values) const noexcept(detail::on_host<Backend>) {
    const std::size_t index =
        detail::find_sized_tensor<Net>(key, values.size(), detail::call_misuse_handler);
    if (index == detail::none || !detail::check_present(tensors(), detail::call_misuse_handler))
      return;
    detail::read_tensor<Backend>(detail::layout<Net>.tensors[index].state, tensor_at(index),
                                 values.data());
  }

  /// The first of the `weight_count<Net>` values, in the back end's memory.
  constexpr ConstPointer data() const {
    if (!detail::is_present(tensors()))
      detail::check_present(tensors(), detail::default_reporter());
    return data_;
  }

  /// The weights, as the engine addresses them.
  constexpr detail::WholeWeights<Net, ConstPointer> tensors() const noexcept { return {data_}; }

 protected:
  template <std::size_t N>
  constexpr View(ConstPointer data, detail::Index<N>) noexcept : data_(data) {
    static_assert(N == weight_count<Net> || !detail::is_sound<Net>,
                  "tautnn: the array's size is not the network's weight_count");
  }

  constexpr void point_at(ConstPointer data) noexcept { data_ = data; }

 private:
  /// Null would mean moved from, so a network without weights points at something else.
  static constexpr const T* start_of([[maybe_unused]] std::span<const T> weights) {
    if constexpr (weight_count<Net> == 0)
      return &math::largest<T>;
    else
      return weights.data();
  }

  ConstPointer tensor_at(std::size_t index) const {
    return data_ + detail::layout<Net>.tensors[index].offset;
  }

  ConstPointer data_;
};

}  // namespace tautnn::inline TAUTNN_TARGET
