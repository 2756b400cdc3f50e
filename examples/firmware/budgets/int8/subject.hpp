// What an image knows about its network. In the empty image, all of it is empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

struct Subject {
  /// In flash.
  std::span<const std::int8_t> sample, host_output;
  /// In RAM.
  std::span<std::int8_t> input, output;
  std::size_t weight_bytes;
};

extern const Subject subject;

/// From `subject.input` to `subject.output`.
void infer();
