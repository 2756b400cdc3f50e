// The graphs of the seeds from TAUTNN_FIRST_SEED on.
#include <doctest/doctest.h>

#include <cstdint>
#include <utility>

#include "generated/models.hpp"

namespace generated {

TEST_CASE("back ends, single samples, streams and finite differences agree on generated graphs") {
  []<std::uint64_t... I>(std::integer_sequence<std::uint64_t, I...>) {
    (check_seed<TAUTNN_FIRST_SEED + I>(), ...);
  }(std::make_integer_sequence<std::uint64_t, seed_count>{});
}

}  // namespace generated
