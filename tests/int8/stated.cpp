// A network whose Quantizations are all stated, against plain loops over TFLite's formulas, and its
// files.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <string>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "arena.hpp"
#include "samples/stated_v3.hpp"
#include "stated_numbers.hpp"
#include "testing/errors.hpp"
#include "testing/folder.hpp"
#include "testing/misuse.hpp"

namespace stated_tests {

using namespace tautnn;
using stored::Stated;

namespace {

using Int8Model = Model<Stated, std::int8_t>;

/// [channels, height, width], less the zero point.
struct Plane {
  float scale;
  int zero_point, channels, height = 1, width = 1;
  std::vector<int> values{};

  int at(int c, int y, int x) const {
    const int i = (c * height + y) * width + x;
    return y < 0 || y >= height || x < 0 || x >= width ? 0 : values[static_cast<std::size_t>(i)];
  }

  template <class Element>
  Plane filled(const Element& element, int low = -255, int high = 255) const {
    Plane result = *this;
    for (int i = 0; i < channels * height * width; ++i) {
      const int value =
          std::clamp(element(i / width / height, i / width % height, i % width), low, high);
      result.values.push_back(std::clamp(value, -128 - zero_point, 127 - zero_point));
    }
    return result;
  }

  template <std::size_t N>
  std::array<std::int8_t, N> bytes() const {
    std::array<std::int8_t, N> result{};
    for (std::size_t i = 0; i < N; ++i)
      result[i] = static_cast<std::int8_t>(values[i] + zero_point);
    return result;
  }
};

int scaled(std::int64_t x, std::int64_t multiplier, int exponent) {
  const std::int64_t high = (x * (1 << std::max(exponent, 0)) * multiplier + (1 << 30)) >> 31;
  return static_cast<int>(
      std::lround(std::ldexp(static_cast<double>(high), std::min(exponent, 0))));
}

int scaled(std::int64_t x, double factor) {
  int exponent = 0;
  const double fraction = std::frexp(factor, &exponent);
  return scaled(x, std::llround(std::ldexp(fraction, 31)), exponent);
}

Plane convolved(const Plane& x, const stored::Filter& filter, int taps, int stride, int before,
                const Plane& y, int low = -255, int high = 255) {
  const int inputs = static_cast<int>(filter.depth) / taps / taps;
  return y.filled(
      [&](int o, int row, int column) {
        const auto output = static_cast<std::size_t>(o);
        int sum = filter.bias(output);
        for (int i = 0; i < inputs * taps * taps; ++i) {
          sum += filter.weight(output, static_cast<std::size_t>(i)) *
                 x.at(inputs == 1 ? o : i / taps / taps, row * stride + i / taps % taps - before,
                      column * stride + i % taps - before);
        }
        return scaled(sum, double{x.scale} * filter.scale(output) / y.scale);
      },
      low, high);
}

Plane added(const Plane& a, int sign, const Plane& b, const Plane& y, int low = -255) {
  const double twice = 2.0 * std::max(a.scale, b.scale);
  return y.filled(
      [&](int c, int row, int column) {
        const int sum = scaled(std::int64_t{a.at(c, row, column)} << 20, a.scale / twice) +
                        sign * scaled(std::int64_t{b.at(c, row, column)} << 20, b.scale / twice);
        return scaled(sum, twice / (0x1p20 * y.scale));
      },
      low);
}

/// TFLite folds the division by 9 into the multiplier.
Plane averaged(const Plane& x, const Plane& y) {
  int exponent = 0;
  const double fraction = std::frexp(double{x.scale} / y.scale, &exponent);
  return y.filled([&](int c, int, int) {
    int sum = 0;
    for (int i = 0; i < 9; ++i) sum += x.at(c, i / 3, i % 3);
    return scaled(sum, std::llround(std::ldexp(fraction, 31)) * 8 / 9, exponent - 3);
  });
}

struct Expected {
  Plane image, extra, difference, scores;
};

Expected expected(std::size_t run) {
  const auto drawn = [run](int c, int row, int column) {
    const int place = c * 131 + row * 17 + column;
    return stored::drawn(run, static_cast<std::size_t>(place)) / 2;
  };
  const Plane x = Plane{0.02F, -5, 3, 12, 10}.filled(drawn), e = Plane{0.05F, 3, 8}.filled(drawn);
  const Plane a = convolved(x, stored::stem, 3, 2, 0, {0.03F, -128, 8, 6, 5}, 0, 200);
  const Plane spread = convolved(a, stored::depthwise, 3, 1, 1, {0.05F, -9, 8, 6, 5});
  const Plane b = convolved(spread, stored::mix, 1, 1, 0, {0.04F, 7, 8, 6, 5});
  const Plane c = added(a, 1, b, {0.035F, -100, 8, 6, 5}, 0);
  const Plane d = Plane{0.06F, 1, 8, 6, 5}.filled([&](int k, int row, int column) {
    const int gains[] = {127, -50, 33, 100, 90, -128, 75, 110};
    return scaled(std::int64_t{gains[k]} * c.at(k, row, column), double{0.01F} * 0.035F / 0.06F);
  });
  const Plane f = Plane{0.03F, -60, 8, 3, 3}.filled([&](int k, int row, int column) {
    const int top =
        std::max({d.at(k, 2 * row, 2 * column), d.at(k, 2 * row, 2 * column + 1),
                  d.at(k, 2 * row + 1, 2 * column), d.at(k, 2 * row + 1, 2 * column + 1)});
    return scaled(top, top < 0 ? 0.06F * 0.2F / 0.03F : 0.06F / 0.03F);
  });
  const Plane m = averaged(f, {0.02F, -70, 8}), g = added(m, -1, e, {0.05F, 3, 8});
  const Plane joined = Plane{0.05F, 3, 32}.filled([&](int i, int, int) {
    return i < 8 ? scaled(m.at(i, 0, 0), double{0.02F} / 0.05F)
                 : (i / 8 == 2 ? g : e).at(i % 8, 0, 0);
  });
  return {x, e, g, convolved(joined, stored::head, 1, 1, 0, {0.1F, 4, 5})};
}

void check_network(const View<Stated, std::int8_t>& network) {
  struct Guarded {
    Workspace<Stated, std::int8_t> before, workspace, after;
  };
  const auto memory = std::make_unique<Guarded>();
  for (std::size_t run = 0; run < 6; ++run) {
    std::memset(memory.get(), static_cast<int>(run * 51), sizeof(Guarded));
    const Expected wanted = expected(run);
    const auto [scores, shares, normed, same] =
        network(wanted.image.bytes<360>(), wanted.extra.bytes<8>(), memory->workspace);
    CHECK(scores == wanted.scores.bytes<5>());
    CHECK(same == wanted.extra.bytes<8>());
    CHECK(std::memcmp(&memory->before, &memory->after, sizeof memory->after) == 0);

    double total = 0, centre = 0, variance = 0;
    for (const int score : wanted.scores.values) total += std::exp(0.1 * score);
    for (std::size_t i = 0; i < 5; ++i)
      CHECK(std::abs(shares[i] + 128 - 256 * std::exp(0.1 * wanted.scores.values[i]) / total) <= 1);
    for (const int value : wanted.difference.values) centre += value / 8.0;
    for (const int value : wanted.difference.values) variance += std::pow(value - centre, 2) / 8;
    for (std::size_t i = 0; i < 8; ++i) {
      const double exact = (wanted.difference.values[i] - centre) / std::sqrt(variance) +
                           (i == 0 ? 0.5 : 0) - (i == 7 ? 0.5 : 0);
      CHECK(std::abs(normed[i] - exact / 0.025) < 0.51);
    }

    // Floats go through the arena's own places for inputs and outputs.
    std::array<float, 360> image{};
    std::array<float, 8> extra{};
    for (std::size_t i = 0; i < 360; ++i)
      image[i] = 0.02F * static_cast<float>(wanted.image.values[i]);
    for (std::size_t i = 0; i < 8; ++i)
      extra[i] = 0.05F * static_cast<float>(wanted.extra.values[i]);
    const auto reals = network(image, extra, memory->workspace);
    for (std::size_t i = 0; i < 5; ++i)
      CHECK(std::get<0>(reals)[i] == 0.1F * static_cast<float>(wanted.scores.values[i]));
    CHECK(std::get<3>(reals) == extra);
    CHECK(std::memcmp(&memory->before, &memory->after, sizeof memory->after) == 0);
  }
}

struct Activations {
  static constexpr bool is_fake_quantized = true;
  using Input = Shape<256>;

  constexpr auto forward(auto given) const {
    const auto x = fake_quantize<0.047, 9>(given);
    return std::tuple{fake_quantize<1 / 256.0, -128>(sigmoid(x)),
                      fake_quantize<1 / 128.0, 0>(tanh(x)),
                      fake_quantize<0.021, -110>(hardswish(x)), fake_quantize<0.2, -7>(relu(x))};
  }
};

std::span<const std::byte> as_file(const std::string& bytes) {
  return std::as_bytes(std::span{bytes});
}

const std::string sample_file = TAUTNN_SOURCE_DIR "/tests/int8/samples/stated_v2.safetensors";

}  // namespace

TEST_CASE("fake_quantize rounds ties to even, and passes a gradient inside its range") {
  using Rounding = FakeQuantize<0.5, 3>;
  const float x[] = {0.25F, 0.75F, -0.25F, -0.75F, 1.3F, 62.2F, 62.3F, -65.7F, -65.8F, 1e30F};
  const float y[] = {0, 1, 0, -1, 1.5F, 62, 62, -65.5F, -65.5F, 62};
  const float slopes[] = {1, 1, 1, 1, 1, 1, 0, 1, 0, 0};
  for (std::size_t i = 0; i < std::size(x); ++i) {
    CHECK(Rounding::value(x[i]) == y[i]);
    CHECK(Rounding::slope(x[i]) == slopes[i]);
  }
  CHECK(std::isnan(Rounding::value(NAN)));
}

TEST_CASE("an int8 model has TFLite's arithmetic") {
  const Int8Model model = stored::stated_model();
  check_network(model);
  CHECK(model.input_quantization<1>().zero_point == 3);
  CHECK(model.output_quantization<2>().scale == 0.025F);
  CHECK(testing::check_arena(detail::int8::outline_of<Stated>(),
                             scratch_bytes<Stated, std::int8_t>) >= 3);
}

TEST_CASE("a second network with as many tasks may overlap the same values") {
  using namespace detail::int8;
  static constexpr auto again =
      demands_of(unplaced_tasks<Stated>.tasks, detail::plan<Stated>.steps.data(),
                 op_infos<Stated>.data(), 2 * arena_alignment);
  for (std::size_t t = 0; t < again.size(); ++t) {
    CHECK(again[t].trails == task_demands<Stated>[t].trails);
    CHECK(std::ranges::equal(again[t].replaces, task_demands<Stated>[t].replaces));
  }
}

TEST_CASE("tables have TFLite Micro's bytes") {
  std::array<std::int8_t, 256> x{};
  std::iota(x.begin(), x.end(), -128);
  const auto [a, b, c, d] = quantize(Model<Activations>{})(x);
  const auto checksum = [](const std::array<std::int8_t, 256>& y) {
    int sum = 0, place = 0;
    for (const std::int8_t entry : y) sum += ++place * entry;
    return sum;
  };
  // From its reference kernels.
  CHECK(checksum(a) == 1588487);
  CHECK(checksum(b) == 1714152);
  CHECK(checksum(c) == -462508);
  CHECK(checksum(d) == 130970);
}

TEST_CASE("the stored header of version 3 still runs") {
  static constexpr View<Stated, std::int8_t> network{stated_v3};
  static_assert(network.input_quantization().scale == 0.02F);
  check_network(network);
  CHECK(std::string{stated_v3_class_names[1]} == "b");
}

TEST_CASE_FIXTURE(testing::OutputFolder, "the stored file of version 2 still opens") {
  Int8Model model;
  CHECK(load(model, sample_file).class_names.size() == 5);
  check_network(model);
  CHECK(load_metadata(sample_file).class_names[4] == "e");

  save(model, file);
  CHECK(testing::content(file) == testing::content(sample_file));
  export_header(model, file, "stated_v3");
  CHECK(testing::content(file) ==
        testing::content(TAUTNN_SOURCE_DIR "/tests/int8/samples/stated_v3.hpp"));
  export_header(model, file, "one", Int8Target::cortex_m4);
  CHECK(testing::occurrences(testing::content(file), "ExportedInt8Weights") == 1);
  testing::check_error([&] { export_header(model, file, "2x"); }, {"expected a name"});
}

TEST_CASE_FIXTURE(testing::OutputFolder, "a file of the wrong kind is refused") {
  Model<Stated> exact;
  testing::check_error([&] { load(exact, sample_file); }, {"holds an int8 model"});
  save(exact, file);
  Int8Model model = stored::stated_model();
  testing::check_error([&] { load(model, file); }, {"holds no int8 model", "quantize"});

  const auto refuses = [&](std::string_view from, std::string_view to, std::string_view why) {
    std::string bytes = testing::content(sample_file);
    REQUIRE(from.size() == to.size());
    bytes.replace(bytes.find(from), from.size(), to);
    testing::check_error([&] { load(model, as_file(bytes)); }, {why});
  };
  refuses("ReLU6", "Mish6", "another network");
  refuses("tautnn.tasks", "tautnn.other", "another network");
  refuses("norm.bias", "norm.bios", "is missing from the file");
  refuses("norm.bias", "norm.bios", "is not in the model");
  refuses("[8, 3, 3, 3]", "[8, 3, 9, 1]", "expected I8 of shape [8, 3, 3, 3]");
  refuses("\"I32\"", "\"U32\"", "expected I32");
  const std::string tenth{"\xCD\xCC\xCC\x3D"}, of_head{"\0\0\x80\x3B\0\0\x90\x3B", 8};
  refuses(tenth, "\xCD\xCC\xCC\x3E", "not what the network calls for");
  refuses(of_head, std::string(8, '\0'), "no positive scale");
  refuses(of_head, std::string(8, '\xFF'), "no positive scale");
  check_network(model);
}

TEST_CASE("a file with damaged numbers is refused, or runs within its memory") {
  const std::string whole = testing::content(sample_file);
  const Expected wanted = expected(0);
  const std::size_t first = 8 + detail::io::bits_at(whole, 0, 8);
  Int8Model model;
  std::size_t loaded = 0;
  for (std::size_t at = first + 3; at < whole.size(); at += 4) {
    for (const char byte : {'\x01', '\x7E', '\x80'}) {
      std::string bytes = whole;
      bytes[at] = byte;
      try {
        load(model, as_file(bytes));
      } catch (const Error&) {
        continue;
      }
      ++loaded;
      CHECK(std::get<3>(model(wanted.image.bytes<360>(), wanted.extra.bytes<8>())) ==
            wanted.extra.bytes<8>());
    }
  }
  CHECK(loaded > 100);
}

TEST_CASE("an int8 model's views stay valid, and one without weights is refused") {
  Int8Model model = stored::stated_model(), empty;
  const View<Stated, std::int8_t> view = model;
  model = stored::stated_model();
  load(model, sample_file);
  const Int8Model copy = model;
  testing::check_error([&] { model = empty; }, {"has no weights"});
  testing::check_misuse([&] { empty(std::array<float, 360>{}, std::array<float, 8>{}); },
                        "has no weights");
  empty = std::move(model);
  check_network(view);
  check_network(copy);
  check_network(empty);
}

}  // namespace stated_tests
