#include "cuda/emulator/ptx/fatbin.hpp"

#include <fatbinary_section.h>

#include <cstdint>

#include "cuda/emulator/fault.hpp"

namespace emulator {
namespace {

// NVIDIA documents only the wrapper. These two headers are as nvcc 13 writes them.
struct FatbinHeader {
  std::uint32_t magic;
  std::uint16_t version, header_size;
  std::uint64_t images_size;
};

struct ImageHeader {
  std::uint16_t kind, version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint32_t compressed_size;
};

constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
constexpr std::uint16_t ptx_image = 1;

}  // namespace

std::string_view ptx_in(const void* wrapper) {
  const auto& wrapped = *static_cast<const __fatBinC_Wrapper_t*>(wrapper);
  const auto* fatbin = reinterpret_cast<const FatbinHeader*>(wrapped.data);
  if (wrapped.magic != FATBINC_MAGIC || wrapped.version != FATBINC_VERSION ||
      fatbin->magic != fatbin_magic)
    fail("unknown format of device code");

  const char* at = reinterpret_cast<const char*>(fatbin) + fatbin->header_size;
  for (const char* const end = at + fatbin->images_size; at < end;) {
    const auto* image = reinterpret_cast<const ImageHeader*>(at);
    const std::string_view contents{at + image->header_size, image->size};
    if (image->kind == ptx_image && image->compressed_size == 0)
      return contents.substr(0, contents.find('\0'));
    at += image->header_size + image->size;
  }
  fail("no plain PTX: compile with --no-compress, and for a virtual architecture");
}

}  // namespace emulator
