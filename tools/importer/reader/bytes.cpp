#include "importer/reader/bytes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <limits>

namespace tautnn::importer {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "both formats are little-endian");

std::string read_bytes(const fs::path& path, std::uint64_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  std::ifstream in{path, std::ios::binary};
  in.seekg(static_cast<std::streamoff>(offset));
  if (!in.read(bytes.data(), static_cast<std::streamsize>(count)))
    fail("cannot read ", in_quotes(path.filename().string()));
  return bytes;
}

std::string read_model(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) fail("cannot read it: ", error.message());
  if (size > limits::file_bytes)
    fail("it has ", size, " bytes, and the limit is ", limits::file_bytes);
  std::string bytes = read_bytes(path, 0, size);
  if (bytes.starts_with("version https://git-lfs"))
    fail("it is a pointer of Git LFS, and not the model; run git lfs pull");
  return bytes;
}

Numbers Format::numbers_in(std::string_view data, std::size_t count) const {
  if (data.size() != count * bytes)
    fail("its shape needs ", count * bytes, " bytes, but it has ", data.size());
  Numbers numbers(count);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = read(&data[i * bytes]);
  if (decode != nullptr) std::transform(numbers.begin(), numbers.end(), numbers.begin(), decode);
  return numbers;
}

double from_half(double stored) {
  const auto bits = static_cast<unsigned>(static_cast<std::int64_t>(stored));
  const int exponent = static_cast<int>(bits >> 10 & 31), fraction = static_cast<int>(bits & 1023);
  double size = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return (bits >> 15 & 1) != 0 ? -size : size;
}

double from_brain_float(double stored) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(static_cast<std::int64_t>(stored)) << 16);
}

std::size_t Budget::take(const Dims& shape) {
  const std::size_t size = stored_size(shape);
  numbers_ += size;
  if (numbers_ > 2 * limits::constant_size)
    fail("with it the file is over the limit of ", 2 * limits::constant_size, " numbers");
  return size;
}

}  // namespace tautnn::importer
