// Dropout masks from a count of passes that lives on the device.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tautnn/engines/cuda/mirror.hpp"
#include "tautnn/engines/cuda/self_contained.hpp"
#include "tautnn/infer/pass_seeds.hpp"
#include "tautnn/ops/dropout.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

/// The numbers of `Random{seed of the pass}.fork(label)`.
struct PassRandom {
  /// Over the trainer's seed; or, without `passes`, over that of the pass.
  Random source;
  const std::uint64_t* passes;
  DrawnFor use;
  std::size_t label;

  TAUTNN_FN std::uint32_t bits32(std::uint32_t position) const {
    const Random of_pass = passes == nullptr ? source : Random{seed_of_pass(source, *passes, use)};
    return of_pass.fork(label).bits32(position);
  }
};

struct CountUp {
  std::uint64_t* count;

  TAUTNN_FN void operator()(std::size_t) const { ++*count; }
};

class PassSeed {
 public:
  PassSeed(Seed seed = {}) : source_(seed) {}
  PassSeed(Seed trainers, std::uint64_t passes, DrawnFor use, Mirror& count)
      : source_(trainers), passes_(passes), use_(use), count_(&count) {}

  operator Seed() const {
    return count_ == nullptr ? source_ : seed_of_pass(Random{source_}, passes_, use_);
  }

  /// The first layer that draws in a pass has the device count it, so other networks pay nothing.
  PassRandom on_device(std::size_t label) const {
    if (count_ == nullptr) return {Random{source_}, nullptr, use_, label};
    if (count_->holds(passes_ - 1)) {
      for_each_index(1, CountUp{count_->address<std::uint64_t>()});
      count_->becomes(passes_);
    }
    return {Random{source_}, count_->holding(passes_), use_, label};
  }

 private:
  Seed source_;
  std::uint64_t passes_ = 0;
  DrawnFor use_ = DrawnFor::network;
  Mirror* count_ = nullptr;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device

namespace tautnn::detail {

template <class T>
struct PassSeeds<thrust::device_ptr<T>> {
  using Type = device::PassSeed;
  device::Mirror count;

  Type draw(Seed trainers, std::uint64_t passes, DrawnFor use) {
    return {trainers, passes, use, count};
  }
};

template <class T>
inline constexpr bool device_thread::is_self_contained<DropoutMask<T, device::PassRandom>> = true;

}  // namespace tautnn::detail
