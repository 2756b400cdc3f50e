// The encoding of a table's columns, in a weights file and in an exported header.
#include <doctest/doctest.h>

#include <array>

#include "io/files.hpp"
#include "io/samples/encoded_v2.hpp"
#include "tautnn/tautnn.hpp"
#include "testing/errors.hpp"

namespace encoding_tests {

using namespace tautnn;

namespace {

using Net = Sequential<Impute<8>>;

const std::filesystem::path samples = testing::io_folder / "samples";

constexpr std::string_view training_text =
    "size,y,colour,zip,ripe,picked,opens\n"
    "1,p,\"\"\"red\"\"?\",20,yes,13/01/1960 12:00,6:00\n"
    "3,q,caf\xE9,10,no,14/01/1960 12:00,18:00\n"
    "-999,q,caf\xE9,10,no,15/01/1960 12:00,12:00\n";

constexpr std::string_view new_text =
    "opens,picked,ripe,zip,colour,size\n6:00,01/02/1960 18:00,true,20,caf\xE9,-999\n";
constexpr std::array<float, 8> new_row{2, 0, 1, 1, 1, 19.25F, 0.25F, 0};

/// With a spare input at the end.
Tensor<> padded(const Tensor<>& x) {
  Tensor<> wide({x.shape()[0], 8}, 0.0F);
  for (std::size_t i = 0; i < x.size(); ++i) wide(i / 7, i % 7) = x.data()[i];
  return wide;
}

constexpr std::array<float, 8> in_firmware() {
  RowEncoder<8> row{encoded_encoding};
  const bool is_set = row.set("colour", "caf\xE9") && row.set(2, "20") && row.set("ripe", true) &&
                      row.set("picked", -312'876'000) && row.set("opens", 6 * 3600);
  return is_set ? View<Net>{encoded}(row.values()) : std::array<float, 8>{};
}

}  // namespace

TEST_CASE_FIXTURE(testing::OutputFolder, "an encoding is written as the samples have it") {
  Dataset data = parse_csv(training_text, "t.csv",
                           {.targets = {"y"},
                            .indexed = {"zip"},
                            .missing = Missing::keep,
                            .missing_markers = {"-999"},
                            .log = nullptr});
  data.x = padded(data.x);
  Model<Net> model;
  fit_scalers(model, data);
  save(model, file);
  CHECK(testing::content(file) == testing::content(samples / "encoded_v1.safetensors"));
  export_header(model, file, "encoded");
  CHECK(testing::content(file) == testing::content(samples / "encoded_v2.hpp"));
}

TEST_CASE("a stored encoding reads a new file, and firmware gets the same row") {
  Model<Net> model;
  const Dataset data = parse_csv(new_text, "new.csv",
                                 load(model, samples / "encoded_v1.safetensors"), {.log = nullptr});
  const Tensor<> filled = model(padded(data.x));
  CHECK(std::equal(filled.begin(), filled.end(), new_row.begin(), new_row.end()));
  CHECK(load_metadata(samples / "encoded_v1.safetensors").encoding.features[1].categories[0] ==
        "\"red\"?");
  static_assert(in_firmware() == new_row);

  RowEncoder<8> row{encoded_encoding};
  CHECK((row.set(0, 5) && row.set("zip", "10")));
  CHECK_FALSE((row.set("zip", "30") || row.set("zip", 1) || row.set("size", "big") ||
               row.set("ripe", 2) || row.set("weight", 1) ||
               RowEncoder<2>{encoded_encoding}.set("colour", "caf\xE9")));
  CHECK(math::is_nan(row.values()[3]));
}

TEST_CASE_FIXTURE(testing::OutputFolder, "a damaged or later encoding is refused") {
  const auto check_edit = [&](std::string_view from, std::string_view to, std::string_view cause) {
    std::string bytes = testing::content(samples / "encoded_v1.safetensors");
    std::ofstream{file, std::ios::binary} << bytes.replace(bytes.find(from), from.size(), to);
    testing::check_error([&] { load_metadata(file); }, {cause});
  };
  check_edit("one_hot", "two_hot", "later release");
  check_edit(R"(position\": 6)", R"(position\": 7)", "damaged");
  check_edit(R"(position\": 6)", R"(position\": 0)", "damaged");
  check_edit("categories", "categorias", "damaged");
  check_edit("233]", "333]", "damaged");
}

}  // namespace encoding_tests
