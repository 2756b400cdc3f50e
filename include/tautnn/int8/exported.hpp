// The weights of an exported int8 header. Like those of weights/exported.hpp they are a stored
// format: a change to the lowering, to the order of tasks or to any packing needs a new version.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tautnn/int8/plan.hpp"

namespace tautnn {

/// What `export_header` defines for an int8 model. `Tasks` is a digest of its plan, and `General`
/// numbers the filters whose scales are too unusual for the quickest kernels.
template <unsigned Version, std::uint64_t Signature, std::uint64_t Tasks, Int8Target Target,
          std::size_t Words, std::size_t Floats, std::size_t... General>
struct ExportedInt8Weights {
  static constexpr bool holds_int8 = true;
  alignas(detail::int8::arena_alignment) std::array<std::int32_t, Words> words;
  std::array<float, Floats> floats;
};

}  // namespace tautnn

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// Versions 1 and 2 are those of float headers, whose later signature it shares.
inline constexpr unsigned header_version = 3;

/// Whether a header with these template arguments is of `Net`. A compile error if not.
template <class Net, unsigned Version, std::uint64_t Signature, std::uint64_t Tasks,
          Int8Target Target, std::size_t Words, std::size_t Floats>
constexpr bool accepts_header() {
  if constexpr (!has_plan<Net>) {
    return false;
  } else if constexpr (Version > header_version) {
    static_cast<void>(&fault::exported_by_later_release<Version>);
    return false;
  } else if constexpr (!has_signature<Net, Version>(Signature) || Tasks != task_plan<Net>.digest ||
                       Words != words_before<Net, Target> || Floats != task_plan<Net>.floats) {
    static_cast<void>(&fault::exported_from_other_network<Net>);
    return false;
  } else {
    return true;
  }
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
