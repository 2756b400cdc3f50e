// Reads the files of tools/make_fixtures.py, and compares results with them. A test program that
// uses it is added with FIXTURES.
#pragma once

#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace testing {

using Numbers = std::vector<double>;

/// The lines of one case, by name.
using Fixture = std::map<std::string, Numbers>;

/// Case `name` of `file`, which is relative to tests/.
Fixture read_fixture(const std::string& file, const std::string& name);

/// The lines whose names start with `prefix`, without it. There must be some.
Fixture with_prefix(const Fixture& fixture, const std::string& prefix);

/// The largest magnitude.
double size_of(const Numbers& values);

/// Checks each number, to `tolerance` times the size of the expected values. Above a size of 1,
/// each number counts with its own magnitude instead, so that a huge one does not excuse the rest.
void check_numbers(const std::string& what, const Numbers& found, const Numbers& expected,
                   double tolerance);

/// Checks the gradient of each tensor in `expected`, as `check_numbers` would if that tensor were
/// ten times its size. A gradient is a sum of terms that partly cancel, which costs about a digit:
/// PyTorch's own float gradients of the fixtures are off by up to 3e-6 of their size. A true
/// gradient of zero, as of a bias before BatchNorm, takes the size of the largest gradient.
void check_gradients_close(const Fixture& found, const Fixture& expected, double tolerance);

/// Fixtures hold ten digits, which limits the tolerance of double.
template <class T>
inline constexpr double tolerance = std::is_same_v<T, float> ? 1e-5 : 1e-9;

/// The elements of a contiguous tensor, array or span.
template <class Values>
Numbers numbers(const Values& values) {
  return Numbers(values.data(), values.data() + values.size());
}

template <class Values>
  requires std::is_class_v<Values>
void check_close(const std::string& what, const Values& found, const Numbers& expected) {
  check_numbers(what, numbers(found), expected, tolerance<typename Values::value_type>);
}

template <class T>
  requires std::is_floating_point_v<T>
void check_close(const std::string& what, T found, const Numbers& expected) {
  check_numbers(what, {static_cast<double>(found)}, expected, tolerance<T>);
}

}  // namespace testing
