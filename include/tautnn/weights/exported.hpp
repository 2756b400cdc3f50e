// The weights of an exported header, and the signature that ties them to an architecture.
//
// Both are a stored format: headers that users have exported must compile with every later release.
// A change to the signature, to a layer's identity or to the layout needs a new version.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tautnn/graph/plan.hpp"
#include "tautnn/support/unroll.hpp"
#include "tautnn/weights/identity.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn {

/// What `export_header` defines. A `View` takes it if its network has this `Signature`.
template <unsigned Version, std::uint64_t Signature, class T, std::size_t Count>
struct ExportedWeights {
  alignas(TAUTNN_HAS_OPERATING_SYSTEM ? 64 : alignof(T)) std::array<T, Count> values;
};

namespace detail {

inline constexpr unsigned export_version = 2;

/// 64-bit FNV-1a. A number counts as eight little-endian bytes, and a list starts with its length.
struct Digest {
  std::uint64_t value = 0xCBF29CE484222325;

  constexpr void add_byte(std::uint64_t byte) { value = (value ^ (byte & 0xFF)) * 0x100000001B3; }

  constexpr void add(std::uint64_t number) {
    for (int shift = 0; shift < 64; shift += 8) add_byte(number >> shift);
  }

  constexpr void add_text(std::string_view text) {
    add(text.size());
    for (const char character : text) add_byte(static_cast<unsigned char>(character));
  }

  template <std::size_t... Extents>
  constexpr void add_shape(Shape<Extents...>) {
    add(sizeof...(Extents));
    (add(Extents), ...);
  }

  template <std::size_t... Extents>
  constexpr void add_shape(TimeSeries<Extents...>) {
    add_shape(Shape<0, Extents...>{});
  }
};

/// For a digest with labels as the layers' names, in place of a kind of identity.
struct AsLabel {};

/// Whether a step is a call that has a part in what the network computes.
constexpr bool is_signed(const Step& step) {
  return !step.inner && !step.only_moves && step.idle != Idle::in_inference;
}

/// The digest of what step `I` computes, given those of the values before it.
template <class Net, class Naming, std::size_t I>
constexpr std::uint64_t step_digest(const std::uint64_t* values) {
  using L = typename CallAt<Net, I>::Layer;
  const Step& step = plan<Net>.steps[I];
  Digest digest;
  if (step.kind == Kind::input) {
    digest.add_shape(typename CallAt<Net, I>::Output{});
    if (step.index > 0) digest.add(step.index);
    return digest.value;
  }
  if constexpr (std::is_same_v<Naming, AsLabel>) {
    digest.add_text(L::label().view());
  } else {
    digest.add_text(identity<L, Naming>);
  }
  digest.add_shape(typename CallAt<Net, I>::Output{});
  digest.add(step.operand_count);
  for (std::size_t k = 0; k != step.operand_count; ++k) digest.add(values[step.operands[k]]);
  if (step.kind == Kind::constant) digest.add(TAUTNN_BIT_CAST(std::uint64_t, step.constant));
  digest.add(L::state.size());
  if constexpr (!L::state.empty()) {
    const std::size_t first = layout<Net>.layers[step.member].first_tensor;
    for (std::size_t j = 0; j < L::state.size(); ++j) {
      digest.add(layout<Net>.tensors[first + j].offset);
    }
  }
  return digest.value;
}

/// A value's digest follows from its operands', not from its place in the plan: compilers may trace
/// the two sides of `f(x) + g(x)` in either order.
template <class Net, class Naming>
constexpr std::uint64_t result_digest() {
  if constexpr (is_sound<Net>) {
    std::uint64_t values[plan<Net>.size] = {};
    unroll<plan<Net>.size>([&](auto i) {
      if constexpr (is_signed(plan<Net>.steps[i])) {
        values[i] = step_digest<Net, Naming, i>(&values[0]);
      } else {
        values[i] = values[plan<Net>.steps[i].operands[0]];
      }
    });
    if (output_count<Net> == 1) return values[plan<Net>.output(0)];
    Digest outputs;
    outputs.add(output_count<Net>);
    for (std::size_t k = 0; k < output_count<Net>; ++k) outputs.add(values[plan<Net>.output(k)]);
    return outputs.value;
  } else {
    return 0;
  }
}

template <class Net>
constexpr bool has_certain_identities() {
  bool certain = true;
  unroll<is_sound<Net> ? plan<Net>.size : 0>([&](auto i) {
    if constexpr (!is_built_in<typename CallAt<Net, i>::Layer>)
      certain = certain && written_identity<typename CallAt<Net, i>::Layer, AsLayer>.is_certain;
  });
  return certain;
}

template <class Net>
constexpr bool has_own_layers() {
  bool found = false;
  unroll<is_sound<Net> ? plan<Net>.size : 0>([&](auto i) {
    found =
        found || (is_signed(plan<Net>.steps[i]) && !is_built_in<typename CallAt<Net, i>::Layer>);
  });
  return found;
}

inline constexpr std::uint64_t identity_bits = 0xFFFFFFFF, qualified_bits = 0xFFFF;

/// With layers of a user's own, it ends in their qualified names and a bit for how those are
/// spelled.
template <class Net>
constexpr std::uint64_t identity_half() {
  const std::uint64_t plain = result_digest<Net, AsLayer>() >> 32;
  if constexpr (has_own_layers<Net>()) {
    const std::uint64_t qualified = result_digest<Net, AsQualifiedLayer>() >> 16 << 1;
    return (plain & ~qualified_bits) | (qualified & qualified_bits) |
           (lists_inline_namespaces ? 1 : 0);
  } else {
    return plain;
  }
}

/// The high half is of the layers' labels, and the low half of their identities. That half is 0 if
/// this compiler cannot list some layer's arguments, so that it still agrees with one that can.
template <class Net>
inline constexpr std::uint64_t signature =
    (result_digest<Net, AsLabel>() & ~identity_bits) |
    (has_certain_identities<Net>() ? identity_half<Net>() : 0);

template <class Net, unsigned Version>
constexpr bool has_signature(std::uint64_t exported) {
  if constexpr (Version == 1) {
    return exported == result_digest<Net, AsLabel>();
  } else {
    std::uint64_t difference = exported ^ signature<Net>;
    const bool both_know = (exported & identity_bits) != 0 && (signature<Net> & identity_bits) != 0;
    if (!both_know) difference &= ~identity_bits;
    if (has_own_layers<Net>() && (difference & 1) != 0) difference &= ~qualified_bits;
    return difference == 0;
  }
}

}  // namespace detail

// As graph/fault.hpp explains, each costs exactly one error.
namespace fault {

template <unsigned Version>
void exported_by_later_release() {
  static_assert(Version <= detail::export_version,
                "tautnn: these weights were exported by a later release of tautnn");
}

template <class Net>
void exported_from_other_network() {
  static_assert(allowed<Net>,
                "tautnn: these weights were exported from another architecture; export them again");
}

template <class L>
void exported_without_label() {
  static_assert(allowed<L>,
                "tautnn: a header cannot record this layer's template arguments, or those of the "
                "class around it; give it a label() with those that change its result");
}

template <class Expected, class Received>
void exported_in_other_precision() {
  static_assert(allowed<Expects<Expected>, Receives<Received>>,
                "tautnn: these weights were exported in another precision than the View's");
}

/// Stands in for weights that have been reported, so that constant evaluation goes on. Zeros would
/// be divided by, and a network of more weights is too large to evaluate anyway.
template <class T, std::size_t Count>
inline constexpr std::array<T, Count> no_weights = [] {
  std::array<T, Count> ones{};
  if (Count <= 50'000) ones.fill(1);
  return ones;
}();

}  // namespace fault

namespace detail {

/// A compile error if another network could have the signature of `Net`.
template <class Net>
void expect_identified_layers() {
  unroll<is_sound<Net> ? plan<Net>.size : 0>([](auto i) {
    using L = typename CallAt<Net, i>::Layer;
    if constexpr (is_signed(plan<Net>.steps[i]) && !is_identified<L>) {
      static_cast<void>(&fault::exported_without_label<L>);
    }
  });
}

/// The values of `weights`, if they were exported from `Net` in `T`. Otherwise a compile error.
template <class Net, class T, unsigned Version, std::uint64_t Signature, class U, std::size_t Count>
TAUTNN_INLINE constexpr const std::array<T, block_size<Net>>& accept_exported(
    [[maybe_unused]] const ExportedWeights<Version, Signature, U, Count>& weights) {
  constexpr bool same_network = has_signature<Net, Version>(Signature) && Count == block_size<Net>;
  if constexpr (Version <= export_version && same_network && std::is_same_v<T, U>) {
    return weights.values;
  } else {
    if constexpr (Version > export_version) {
      static_cast<void>(&fault::exported_by_later_release<Version>);
    } else if constexpr (same_network) {
      static_cast<void>(&fault::exported_in_other_precision<T, U>);
    } else if constexpr (is_sound<Net>) {
      static_cast<void>(&fault::exported_from_other_network<Net>);
    }
    return fault::no_weights<T, block_size<Net>>;
  }
}

}  // namespace detail
}  // namespace tautnn
