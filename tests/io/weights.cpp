#include "tautnn/io/weights.hpp"

#include <doctest/doctest.h>
#include <pthread.h>

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "io/nested.hpp"
#include "testing/errors.hpp"

namespace weights_tests {

using namespace tautnn;
using namespace testing;
using doctest::Approx;
using stored::Nested;
using Strings = std::vector<std::string>;

namespace {

/// A file with this header and data, written without the library.
std::string raw_file(const std::string& header, const std::string& data = "") {
  std::string bytes(8, '\0');
  for (std::size_t i = 0; i < 8; ++i) bytes[i] = static_cast<char>(header.size() >> 8 * i);
  return bytes + header + data;
}

template <class T>
std::string raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

struct Given {
  std::string key, shape, data, dtype = "F32";
};

std::string floats(const std::vector<float>& values) { return raw(values); }

std::string file_of(const std::vector<Given>& tensors) {
  std::string header, data;
  for (const Given& tensor : tensors) {
    header += detail::text(header.empty() ? "{\"" : ",\"", tensor.key, R"(":{"dtype":")",
                           tensor.dtype, R"(","shape":)", tensor.shape, R"(,"data_offsets":[)",
                           data.size(), ",", data.size() + tensor.data.size(), "]}");
    data += tensor.data;
  }
  return raw_file(header + "}", data);
}

template <class M>
LoadResult load_bytes(M& model, std::string_view bytes, const LoadOptions& options = {}) {
  return load(model, std::as_bytes(std::span{bytes}), options);
}

/// An error with all of `parts`, and no change to the model.
template <class M>
void check_refused(M& model, const std::string& bytes,
                   std::initializer_list<std::string_view> parts, const LoadOptions& options = {}) {
  const M before = model;
  check_error([&] { load_bytes(model, bytes, options); }, parts);
  CHECK(same_bits(model, before));
}

using Single = Model<Sequential<Linear<2, 1>>>;
const Given weight{"0.weight", "[1,2]", floats({2, 3})}, bias{"0.bias", "[1]", floats({10})};
constexpr std::array<float, 2> ones{1, 1};

}  // namespace

TEST_CASE("PyTorch's files load, in every precision, and give PyTorch's outputs") {
  for (const std::string precision : {"f32", "f64", "f16", "bf16"}) {
    CAPTURE(precision);
    Model<Nested> single;
    Model<Nested, double> twice;
    load(single, fixture(precision));
    load(twice, fixture(precision));
    check_against_pytorch(single, precision);
    check_against_pytorch(twice, precision);
  }
}

TEST_CASE("weights are not transposed on import") {
  Model<Sequential<Linear<2, 2>>> model;
  load_bytes(model, file_of({{"0.weight", "[2,2]", floats({1, 2, 3, 4})},
                             {"0.bias", "[2]", floats({0, 0})}}));
  CHECK(model(std::array<float, 2>{1, 0}) == std::array<float, 2>{1, 3});
}

TEST_CASE("a file without a bias fits only a layer without one") {
  Model<Sequential<Linear<2, 1, NoBias>>> without;
  load_bytes(without, file_of({weight}));
  CHECK(without(ones)[0] == 5);
  check_refused(without, file_of({weight, bias}), {"\"0.bias\": is not in the model"});
  Single with;
  check_refused(with, file_of({weight}), {"\"0.bias\": is missing"});
}

TEST_CASE("one error lists every wrong key") {
  Single model;
  check_refused(model,
                file_of({{"0.weight", "[2,3]", floats({1, 2, 3, 4, 5, 6})}, {"x", "[0]", ""}}),
                {"\"0.weight\": expected shape [1, 2], found [2, 3]", "\"0.bias\": is missing",
                 "\"x\": is not in the model"});
}

TEST_CASE("values that the model cannot hold are refused") {
  Single model;
  const auto with_bias = [](const std::string& data, const char* dtype) {
    return file_of({weight, {"0.bias", "[1]", data, dtype}});
  };
  for (const std::string& bytes : {with_bias(raw<std::uint32_t>({0x7FC00000}), "F32"),
                                   with_bias(raw<std::uint64_t>({0xFFF0ULL << 48}), "F64"),
                                   with_bias(raw<std::uint16_t>({0x7C00}), "F16"),
                                   with_bias(raw<std::uint16_t>({0xFF81}), "BF16")}) {
    check_refused(model, bytes, {"\"0.bias\": element 0 is a NaN or infinity"});
  }
  check_refused(model, with_bias(raw<double>({1e39}), "F64"), {"1e+39, which is out of range"});
  check_refused(model, with_bias("\1", "I8"), {"\"0.bias\": expected F32", "found \"I8\""});
}

TEST_CASE("the ends of F16's range are exact") {
  Model<Sequential<Linear<1, 4, NoBias>>> model;
  load_bytes(
      model,
      file_of({{"0.weight", "[4,1]", raw<std::uint16_t>({1, 0x83FF, 0x400, 0x7BFF}), "F16"}}));
  CHECK(model(std::array{1.0F}) == std::array<float, 4>{0x1p-24, -1023 * 0x1p-24, 0x1p-14, 65504});
}

TEST_CASE("keys that torch.compile and DataParallel wrapped load as they were") {
  Model<Nested> nested;
  load(nested, fixture("wrapped"));
  check_against_pytorch(nested, "f32");

  Single model;
  load_bytes(model, file_of({{"module._orig_mod.module.0.weight", "[1,2]", weight.data},
                             {"_orig_mod.0.bias", "[1]", bias.data}}));
  CHECK(model(ones)[0] == 15);
  check_refused(model, file_of({weight, bias, {"module.0.weight", "[1,2]", weight.data}}),
                {R"("module.0.weight": stands for "0.weight", and so does "0.weight")"});
}

namespace {

struct HasModule {
  using Input = Shape<2>;
  Linear<2, 1, NoBias> module;
  constexpr auto forward(auto x) const { return module(x); }
};

}  // namespace

TEST_CASE("a member may be called module") {
  for (const char* key : {"module.weight", "module.module.weight", "module._orig_mod.weight"}) {
    Model<HasModule> model;
    load_bytes(model, file_of({{key, "[1,2]", weight.data}}));
    CHECK(model(ones)[0] == 5);
  }
}

TEST_CASE("partial loading and renaming are options") {
  Single model;
  load_bytes(model,
             file_of({{"0.weight", "[1,2]", floats({0, 0})}, {"0.bias", "[1]", floats({100})}}));
  const Given mask{"mask", "[1]", "\1", "BOOL"};
  SUBCASE("strict = false reports what it let pass") {
    const LoadResult result = load_bytes(model, file_of({weight, mask}), {.strict = false});
    CHECK(model(ones)[0] == 105);
    CHECK(result.missing_keys == Strings{"0.bias"});
    CHECK(result.unexpected_keys == Strings{"mask"});
    check_refused(model, file_of({mask}), {"\"0.weight\": is missing"}, {.strict = false});
    check_refused(model, file_of({{"0.weight", "[2]", weight.data}}), {"shape"}, {.strict = false});
  }
  SUBCASE("skip leaves out a tensor of any shape") {
    load_bytes(model, file_of({weight, {"0.bias", "[2]", weight.data}}), {.skip = {"0.bias"}});
    CHECK(model(ones)[0] == 105);
  }
  SUBCASE("rename takes whole parts of a key") {
    const std::string bytes =
        file_of({{"module.fc.weight", "[1,2]", weight.data}, {"fc2", "[1]", bias.data}});
    load_bytes(model, bytes, {.rename = {{"fc", "0"}, {"fc2", "0.bias"}}});
    CHECK(model(ones)[0] == 15);
  }
  SUBCASE("rename adds and removes a prefix") {
    const std::string bytes =
        file_of({{"net.0.weight", "[1,2]", weight.data}, {"bias", "[1]", bias.data}});
    load_bytes(model, bytes, {.rename = {{"net", ""}, {"", "0"}}});
    CHECK(model(ones)[0] == 15);
  }
  SUBCASE("a name that fits no key is an error") {
    check_refused(model, file_of({weight, bias}), {"\"fc\": is in .rename", "\"1\": is in .skip"},
                  {.strict = false, .rename = {{"fc", "0"}}, .skip = {"1"}});
  }
}

TEST_CASE("bytes load at any alignment, and no part of a file loads") {
  const std::string bytes = content(fixture("f64"));
  Model<Nested> model;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    check_refused(model, bytes.substr(0, size), {size < 8 ? "found only" : "truncated"});
  }
  for (std::size_t shift = 0; shift < 8; ++shift) {
    std::vector<unsigned char> memory(shift);
    memory.insert(memory.end(), bytes.begin(), bytes.end());
    model = Model<Nested>{};
    load(model, std::span{memory}.subspan(shift));
    check_against_pytorch(model, "f64");
  }
}

TEST_CASE("a header must follow the format") {
  Single model;
  const std::string data = weight.data + bias.data;
  const auto with_bias = [&](const std::string& entry, const std::string& more = "") {
    return raw_file(R"({"0.weight":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},"0.bias":)" +
                        entry + "}  ",
                    data + more);
  };
  const auto bias_at = [](const std::string& offsets, const std::string& shape = "[1]") {
    return R"({"dtype":"F32","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}";
  };
  const std::string sound = bias_at("[8,12]");
  const auto with_metadata = [&](const std::string& entry) {
    return with_bias(sound + R"(,"__metadata__":)" + entry);
  };
  for (const std::string& bytes :
       {with_bias(sound), with_metadata("null"), with_metadata(R"({"class_names":"a,b"})"),
        with_bias(R"({"data_offsets":[8,12],"note":{"shape":[7]},"shape":[1],"dtype":"F32"})")}) {
    model = Single{};
    load_bytes(model, bytes);
    CHECK(model(ones)[0] == 15);
  }

  const std::pair<std::string, const char*> cases[] = {
      {with_bias(bias_at("[4,8]")), "\"0.bias\": the offsets [4, 8] overlap"},
      {with_bias(bias_at("[12,16]"), "1234"), "leave a gap"},
      {with_bias(bias_at("[12,8]")), "wrong order"},
      {with_bias(bias_at("[8,18446744073709551615]")), "lie past the 12 bytes"},
      {with_bias(bias_at("[8,12]", "[4611686018427387905]")), "do not suit F32"},
      {with_bias(sound, "x"), "1 bytes follow the last tensor"},
      {with_bias(bias_at("[8,12,12]")), "two data_offsets"},
      {with_bias(bias_at("[8,12.0]")), "whole numbers"},
      {with_bias(bias_at("[8,12]", "[-1]")), "whole numbers"},
      {with_bias(bias_at("[8,12]", "[[1]]")), "whole numbers"},
      {with_bias(R"({"dtype":"F32","data_offsets":[8,12]})"), "one shape"},
      {with_bias(sound + ",\"0.bias\":" + sound), "has \"0.bias\" twice"},
      {with_bias("{\"note\":" + std::string(100'000, '[')), "nests over 16 levels"},
      {with_metadata(R"({"epochs":3})"), "strings to strings"},
      {with_metadata(R"({"tautnn.version":"3"})"), "needs a later release"},
      {with_metadata(R"({"tautnn.class_names":"[[256]]"})"), "JSON list of strings"},
      {with_metadata(R"({"tautnn.network":"[7]"})"), "list of layer calls"},
      {with_metadata(R"({"tautnn.network":"[{\"layer\":\"A\"}]"})"), "list of layer calls"},
      {with_metadata(R"({"tautnn.network":"[{\"layer\":\"A\",\"inputs\":[1]}]"})"),
       "list of layer calls"},
      {raw_file("{\"" + std::string(2000, 'k') + "\":{}}"), "keys of at most 1024 bytes"},
      {raw_file("{\"\xE9\":{}}"), "not valid JSON in UTF-8"},
      {raw_file("[]"), "expected a JSON object"},
      {raw_file(""), "not valid JSON"},
      {raw<std::uint64_t>({100'000'001}), "at most 100000000 bytes"},
      {"version https://", "Git LFS"}};
  for (const auto& [bytes, message] : cases) check_refused(model, bytes, {message});
}

TEST_CASE("a path that is no safetensors file says what it is") {
  Single model;
  for (const char* name : {"archive.pt", "old.pt"}) {
    check_error([&] { load(model, io_folder / "fixtures" / name); },
                {"pickle", "safetensors.torch.save_file(torch.load(", name});
  }
  check_error([&] { load(model, fixture("absent")); }, {"absent.safetensors", "No such file"});
  check_error([&] { load(model, io_folder); }, {"Is a directory"});
}

TEST_CASE_FIXTURE(OutputFolder, "the samples of version 1 open, and the last is what save writes") {
  const auto sample = io_folder / "samples" / "weights_with_network_v1.safetensors";
  Model<Nested> model;
  for (const auto& path : {io_folder / "samples" / "weights_v1.safetensors", sample}) {
    model = Model<Nested>{};
    const Metadata names = load(model, path);
    check_against_pytorch(model, "f32");
    CHECK(names.feature_names == sample_names.feature_names);
    CHECK(names.target_names == sample_names.target_names);
    CHECK(names.class_names == sample_names.class_names);
  }

  // tools/make_weight_fixtures.py loads the sample into PyTorch.
  load(model, fixture("f32"));
  save(model, file, sample_names);
  CHECK(content(file) == content(sample));
}

namespace {

/// Like a device's memory, it shows the host only a copy, which is wiped afterwards.
struct Remote : Cpu {
  template <class T, class Reader>
  static auto read(const T* from, std::size_t size, const Reader& reader) {
    struct Copy : std::vector<T> {
      using std::vector<T>::vector;
      ~Copy() { std::fill(this->begin(), this->end(), T{}); }
    } const copy(from, from + size);
    return reader(copy.data());
  }
};

}  // namespace

TEST_CASE_FIXTURE(OutputFolder, "doubles, a large count and any name survive, on any back end") {
  Model<Sequential<Linear<2, 3>, BatchNorm1d<3>>, double, Remote> saved{Seed{1}}, loaded{Seed{2}};
  saved.set("1.num_batches_tracked", {1e12 + 1});
  std::string every_byte(256, '\0');
  for (std::size_t i = 0; i < every_byte.size(); ++i) every_byte[i] = static_cast<char>(i);
  const Strings names{every_byte, "", "two\nlines", "\xED\xA0\x80", "\xC0\xAF", "\xF0\x9F\x99\x82"};
  save(saved, file, {.class_names = names});
  CHECK(load(loaded, file).class_names == names);
  CHECK(same_bits(saved, loaded));
  CHECK(has(content(file), raw<std::int64_t>({1'000'000'000'001})));
}

TEST_CASE_FIXTURE(OutputFolder, "BatchNorm's statistics are saved") {
  Model<Sequential<BatchNorm1d<1>>> trained, loaded;
  Trainer trainer{trained, SGD{.lr = 0}};
  const std::array<float, 2> x{1, 3};
  mse_loss(trainer.forward(x), x).backward();
  trainer.step();
  save(trained, file);
  load(loaded, file);
  CHECK(loaded(std::array{1.0F})[0] == Approx(0.7627667).epsilon(1e-6));

  const auto with = [](float variance, std::int64_t count) {
    const std::string one = floats({1});
    return file_of({{"0.weight", "[1]", one},
                    {"0.bias", "[1]", one},
                    {"0.running_mean", "[1]", one},
                    {"0.running_var", "[1]", floats({variance})},
                    {"0.num_batches_tracked", "[]", raw<std::int64_t>({count}), "I64"}});
  };
  check_refused(loaded, with(-1, 0), {"\"0.scale\"", "variance negative"});
  check_refused(loaded, with(1, -1), {"\"0.num_batches_tracked\"", "out of range"});
}

TEST_CASE("a file without num_batches_tracked leaves the count as it is, as in PyTorch") {
  Model<Sequential<BatchNorm1d<1>>> model;
  model.set("0.num_batches_tracked", {7});
  const std::string two = floats({2});
  const LoadResult result = load_bytes(model, file_of({{"0.weight", "[1]", two},
                                                       {"0.bias", "[1]", two},
                                                       {"0.running_mean", "[1]", two},
                                                       {"0.running_var", "[1]", two}}));
  CHECK(result.missing_keys.empty());
  CHECK(model(std::array{2.0F})[0] == Approx(2));
  std::array<float, 1> count{};
  model.get("0.num_batches_tracked", count);
  CHECK(count[0] == 7);
}

TEST_CASE_FIXTURE(OutputFolder, "weights that are not finite never replace a file") {
  detail::write_file(file, "previous");
  Model<Nested> model;
  check_error([&] { save(model, file); }, {"\"scaler.min\": is not fitted"});
  load(model, fixture("f32"));
  const volatile std::uint32_t infinity = 0x7F800000;  // -ffast-math would fold a constant away.
  std::vector weights(model.data(), model.data() + weight_count<Nested>);
  weights[detail::layout<Nested>.tensors[detail::find_tensor<Nested>("norm.bias")].offset] =
      std::bit_cast<float>(+infinity);
  check_error([&] { save(View<Nested>{weights}, file); },
              {"was not written", "\"norm.bias\": holds a NaN"});
  CHECK(content(file) == "previous");
  check_error([&] { save(Single{}, folder / "absent" / "a"); }, {"cannot write", "No such file"});
}

TEST_CASE_FIXTURE(OutputFolder, "Linear<2048, 2048> is saved and loaded on a 256 KB stack") {
  const auto round_trip = [](void* path) -> void* {
    Model<Sequential<Linear<2048, 2048>>> saved{Seed{1}}, loaded{Seed{2}};
    save(saved, static_cast<const char*>(path));
    load(loaded, static_cast<const char*>(path));
    return same_bits(saved, loaded) ? path : nullptr;
  };
  std::string path = file.string();
  pthread_attr_t small;
  pthread_t thread;
  void* result = nullptr;
  REQUIRE(pthread_attr_init(&small) == 0);
  REQUIRE(pthread_attr_setstacksize(&small, std::size_t{256} * 1024) == 0);
  REQUIRE(pthread_create(&thread, &small, round_trip, path.data()) == 0);
  pthread_join(thread, &result);
  pthread_attr_destroy(&small);
  CHECK(result != nullptr);
}

TEST_CASE_FIXTURE(OutputFolder, "tensors of several bands keep PyTorch's order, in and out") {
  // No size is a multiple of a register, and each tensor's values are their positions.
  using Net = Sequential<Shape<37, 3, 5>, Conv2d<37, 301, Kernel{3, 5}, NoBias>, Flatten,
                         Linear<301, 499, NoBias>>;
  const auto positions = []<class T>(T, std::size_t size) {
    std::vector<T> values(size);
    std::iota(values.begin(), values.end(), T{0});
    return values;
  };
  std::vector filter = positions(0.F, std::size_t{301} * 37 * 15);
  const std::vector dense = positions(0.F, std::size_t{499} * 301);
  const Given in_double{"2.weight", "[499,301]", raw(positions(0.0, dense.size())), "F64"};
  const auto bytes = [&] {
    return file_of({{"0.weight", "[301,37,3,5]", raw(filter)}, in_double});
  };
  Model<Net> model;
  load_bytes(model, bytes());
  std::vector<float> found(filter.size());
  model.get("0.weight", found);
  CHECK((found == filter));
  found.resize(dense.size());
  model.get("2.weight", found);
  CHECK((found == dense));

  save(model, file);
  CHECK(content(file).ends_with(raw(filter) + raw(dense)));
  Model<Net> loaded;
  load(loaded, file);
  CHECK(same_bits(loaded, model));

  const volatile std::uint32_t infinity = 0x7F800000;
  filter[160000] = std::bit_cast<float>(+infinity);
  check_refused(model, bytes(), {"\"0.weight\": element 160000 is a NaN or infinity"});
}

}  // namespace weights_tests
