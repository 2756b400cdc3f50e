// Reads a CSV file, trains, saves and loads, after other people's macros and in a folder whose name
// no single code page can spell.
#include <doctest/doctest.h>

#if defined(_WIN32)
#include <windows.h>
// Then the rest.
#include <sddl.h>
#else
#include <termios.h>
#define near  // As in <windows.h>.
#endif

// As in Arduino.h, <complex.h>, Qt and a chip's header. MinGW's <windows.h> lacks the min and max
// of Microsoft's.
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(x) ((x) > 0 ? (x) : -(x))
#define round(x) ((long)((x) + 0.5))
#define F(text) (text)
#define I (__extension__ 1.0iF)
#define slots
#define emit
#define N 4

#include <tautnn/tautnn.hpp>
// Then the rest.
#include <array>
#include <filesystem>
#include <fstream>
#include <string>

#include "io/samples/nested_v1.hpp"
#include "testing/errors.hpp"
#include "testing/folder.hpp"

#if !defined(near) || !defined(min) || !defined(abs) || !defined(round) || !defined(emit) || N != 4
#error "the user's macros are gone"
#endif

using namespace tautnn;
namespace fs = std::filesystem;

namespace {

struct ForeignFolder : testing::OutputFolder {
  fs::path inner = folder / u8"模型 Ωé";
  ForeignFolder() { fs::create_directory(inner); }
};

}  // namespace

TEST_CASE_FIXTURE(ForeignFolder, "a program reads, trains, saves and loads") {
  std::ofstream{inner / "xor.csv"}
      << "a,b,y\n0,0,no\n0,1e0,yes\n1.0000000000000000,0,yes\n1,1,no\n";
  const Dataset data = read_csv(inner / "xor.csv");
  CHECK(data.x == Tensor<>{{0, 0}, {0, 1}, {1, 0}, {1, 1}});

  // The middle layer is wide enough to go to BLAS.
  using Net = Sequential<Linear<2, 32>, Tanh, Linear<32, 32>, Tanh, Linear<32, 1>>;
  Model<Net> model{Seed{1}};
  Trainer trainer{model, Adam{.lr = 0.02}};
  for (int step = 0; step < 200; ++step) {
    binary_cross_entropy_with_logits(trainer.forward(data.x), data.y).backward();
    trainer.step();
    if (step % 100 == 99) save(model, inner / u8"重み.safetensors", data);
  }
  CHECK(accuracy(Logits{model(data.x)}, data.y) == 1);

  Model<Net> loaded{Seed{2}};
  load(loaded, inner / u8"重み.safetensors");
  CHECK(loaded(data.x) == model(data.x));
  CHECK(loaded(std::array<float, 2>{0, 1})[0] > 0);

  testing::check_error([&] { read_csv(inner / "absent"); }, {"模型 Ωé", "cannot open"});
  testing::check_error([&] { load(loaded, inner / "absent"); }, {"模型 Ωé"});
  testing::check_error([&] { save(model, inner / "absent" / "x"); }, {"模型 Ωé", "cannot write"});
}

TEST_CASE("labels are decoded alike by every standard library") {
  CHECK(detail::one_line("é猫\xF0\x9F\x99\x82") == "é猫\xF0\x9F\x99\x82");
  CHECK(detail::text_columns("é猫\xF0\x9F\x99\x82") == 5);
  // Latin-1, cut short, overlong, and a stray last byte.
  CHECK(detail::one_line("\xE9ty \xE7\x8C \xC0\xBC \xE9") ==
        "\uFFFDty \uFFFD\uFFFD \uFFFD\uFFFD \uFFFD");
}

#if defined(_WIN32)
TEST_CASE_FIXTURE(ForeignFolder, "on Windows, only a temporary file that is not open is removed") {
  namespace writing = detail::file_writing;
  const fs::path temporary = inner / writing::temporary_name();
  writing::File open = writing::create(temporary, inner / "a");
  detail::write_file(inner / "a", "x");
  CHECK(fs::exists(temporary));
  open.reset();
  detail::write_file(inner / "a", "x");
  CHECK(!fs::exists(temporary));
}

TEST_CASE_FIXTURE(ForeignFolder, "on Windows, a file keeps its ACL") {
  const fs::path path = inner / "private";
  const auto rights = [&] {
    std::string list(1024, '\0');
    DWORD size = 0;
    CHECK(GetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, list.data(), 1024, &size));
    return list;
  };
  detail::write_file(path, "old");
  const std::string usual = rights();
  void* owner_only = nullptr;
  REQUIRE(ConvertStringSecurityDescriptorToSecurityDescriptorW(
      L"D:P(A;;FA;;;S-1-5-21-0-0-0-1000)(A;;FA;;;OW)", SDDL_REVISION_1, &owner_only, nullptr));
  REQUIRE(SetFileSecurityW(path.c_str(), DACL_SECURITY_INFORMATION, owner_only));
  LocalFree(owner_only);
  const std::string before = rights();
  REQUIRE(before != usual);
  detail::write_file(path, "new");
  CHECK(rights() == before);
}
#endif
