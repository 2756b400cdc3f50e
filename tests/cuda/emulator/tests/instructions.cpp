// The corners of instructions, as the PTX ISA states them, and text that must be refused.
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <string>

#include "cuda/emulator/device/launch.hpp"
#include "cuda/emulator/ptx/table.hpp"
#include "cuda/emulator/tests/support.hpp"

namespace emulator_checks {
namespace {

using namespace emulator;

template <class Result, class... Sources>
Result result_of(const std::string& name, Sources... sources) {
  const Opcode& opcode = opcode_named(name);
  REQUIRE(opcode.sources == sizeof...(Sources));
  const Bits bits[4] = {to_bits(sources)...};
  return from_bits<Result>(opcode.action == Action::compute_modified
                               ? apply_modified(opcode, bits[0], bits[1], bits[2])
                               : opcode.formula(bits[0], bits[1], bits[2], bits[3]));
}

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN(), subnormal = 1e-40F;
constexpr int lowest = std::numeric_limits<int>::min(), highest = std::numeric_limits<int>::max();

/// The four roundings must give the floats around `exact`.
void check_roundings(const std::string& name, const std::string& type, double exact,
                     auto... sources) {
  const auto nearest = static_cast<float>(exact);
  const float below = nearest <= exact ? nearest : std::nextafter(nearest, -INFINITY);
  const float above = nearest >= exact ? nearest : std::nextafter(nearest, INFINITY);
  CHECK(result_of<float>(name + ".rn" + type, sources...) == nearest);
  CHECK(result_of<float>(name + ".rm" + type, sources...) == below);
  CHECK(result_of<float>(name + ".rp" + type, sources...) == above);
  CHECK(result_of<float>(name + ".rz" + type, sources...) == (exact < 0 ? above : below));
}

TEST_CASE("rounding modes") {
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed)
  std::uniform_int_distribution<int> integers{-(1 << 23), 1 << 23};
  for (int i = 0; i < 200; ++i) {
    // Sums and products of these are exact in a double.
    const int n = integers(random);
    const auto a = static_cast<float>(n), b = static_cast<float>(integers(random)) / 8;
    check_roundings("add", ".f32", double{a} + b, a, b);
    check_roundings("sub", ".f32", double{a} - b, a, b);
    check_roundings("mul", ".f32", double{a} * b, a, b);
    check_roundings("fma", ".f32", double{a} * b + b, a, b, b);
    check_roundings("div", ".f32", double{a} / b, a, b);
    check_roundings("sqrt", ".f32", std::sqrt(double{std::abs(a)}), std::abs(a));
    check_roundings("cvt", ".f32.f64", n / 7.0, n / 7.0);
    check_roundings("cvt", ".f32.s32", n * 99.0, n * 99);
  }
  CHECK(result_of<double>("fma.rn.f64", 1 + 0x1p-30, 1 - 0x1p-30, -1.0) == -0x1p-60);
  CHECK(result_of<double>("add.rp.f64", 1.0, 0x1p-80) == 1 + 0x1p-52);
}

TEST_CASE("flushing and saturation") {
  CHECK(result_of<float>("mul.f32", subnormal, 1024.F) == subnormal * 1024);
  CHECK(result_of<float>("mul.ftz.f32", subnormal, 1024.F) == 0);
  CHECK(result_of<Bits>("mul.rn.ftz.f32", -1e-20F, 1e-20F) == to_bits(-0.F));
  CHECK(result_of<bool>("setp.eq.ftz.f32", subnormal, 0.F));
  CHECK(result_of<int>("cvt.rpi.s32.f32", subnormal) == 1);
  CHECK(result_of<int>("cvt.rpi.ftz.s32.f32", subnormal) == 0);
  CHECK(result_of<float>("add.sat.f32", 0.75F, 0.5F) == 1);
  CHECK(result_of<float>("cvt.sat.f32.f32", 0.25F) == 0.25F);
  CHECK(result_of<float>("cvt.sat.f32.f32", -3.F) == 0);
  CHECK(result_of<float>("cvt.sat.f32.f32", not_a_number) == 0);
}

TEST_CASE("NaN and signed zero") {
  for (const char* name : {"min.f32", "max.f32"}) {
    CHECK(result_of<float>(name, not_a_number, 2.F) == 2);
    CHECK(result_of<float>(name, 2.F, not_a_number) == 2);
    CHECK(std::isnan(result_of<float>(name, not_a_number, not_a_number)));
  }
  for (const double zero : {0.0, -0.0}) {
    CHECK(std::signbit(result_of<double>("min.f64", zero, -zero)));
    CHECK(!std::signbit(result_of<double>("max.f64", zero, -zero)));
  }
  CHECK(result_of<float>("copysign.f32", -1.F, 3.F) == -3);

  // Whether each holds for less, equal, greater and NaN.
  const std::pair<std::string, std::string> comparisons[] = {
      {"eq", "0100"},  {"ne", "1010"},  {"lt", "1000"},  {"le", "1100"},  {"gt", "0010"},
      {"ge", "0110"},  {"num", "1110"}, {"equ", "0101"}, {"neu", "1011"}, {"ltu", "1001"},
      {"leu", "1101"}, {"gtu", "0011"}, {"geu", "0111"}, {"nan", "0001"}};
  for (const auto& [name, expected] : comparisons) {
    std::string found;
    for (const float a : {1.F, 2.F, 3.F, not_a_number})
      found += result_of<bool>("setp." + name + ".f32", a, 2.F) ? '1' : '0';
    CHECK(found == expected);
  }
}

TEST_CASE("conversions to integers") {
  CHECK(result_of<int>("cvt.rni.s32.f32", 2.5F) == 2);
  CHECK(result_of<int>("cvt.rni.s32.f32", 3.5F) == 4);
  CHECK(result_of<int>("cvt.rzi.s32.f32", -2.9F) == -2);
  CHECK(result_of<int>("cvt.rmi.s32.f32", -2.1F) == -3);
  CHECK(result_of<float>("cvt.rpi.f32.f32", 2.1F) == 3);
  CHECK(result_of<int>("cvt.rzi.s32.f32", 0x1p31F) == highest);
  CHECK(result_of<int>("cvt.rzi.s32.f64", -1e30) == lowest);
  CHECK(result_of<unsigned>("cvt.rzi.u32.f32", -7.F) == 0);
  CHECK(result_of<Bits>("cvt.rzi.u64.f32", 0x1p64F) == ~Bits{0});
  CHECK(result_of<int>("cvt.rzi.s32.f32", not_a_number) == 0);
  CHECK(result_of<int>("cvt.rzi.s32.f64", double{not_a_number}) == lowest);
  CHECK(result_of<Bits>("cvt.rzi.u64.f32", not_a_number) == Bits{1} << 63);
  CHECK(result_of<std::int64_t>("cvt.s64.s8", 0x180) == -128);
  CHECK(result_of<Bits>("cvt.u64.u32", -1) == 0xFFFFFFFF);
}

TEST_CASE("integers") {
  CHECK(result_of<int>("mul.hi.s32", -2, 1 << 30) == -1);
  CHECK(result_of<Bits>("mul.hi.u64", ~Bits{0}, Bits{6}) == 5);
  CHECK(result_of<std::int64_t>("mad.wide.s32", lowest, 2, 1) == 1 - (std::int64_t{1} << 32));
  CHECK(result_of<Bits>("mul.wide.u32", -1, 2) == 0x1FFFFFFFE);
  CHECK(result_of<int>("div.s32", -7, 2) == -3);
  CHECK(result_of<int>("rem.s32", -7, 2) == -1);
  CHECK(result_of<int>("min.u32", -1, 5) == 5);
  CHECK(result_of<int>("min.s32", -1, 5) == -1);
  CHECK(result_of<int>("abs.s32", -5) == 5);
  CHECK(result_of<bool>("setp.lt.s16", 0x8000, 1));
  CHECK(result_of<int>("shl.b32", 1, 33) == 0);
  CHECK(result_of<int>("shr.u32", -1, 33) == 0);
  CHECK(result_of<int>("shr.s32", lowest, 200) == -1);
  CHECK(result_of<int>("shf.r.wrap.b32", 0x10, 3, 36) == 0x30000001);
  CHECK(result_of<int>("bfe.u32", 0xABCD, 4, 8) == 0xBC);
  CHECK(result_of<int>("bfe.s32", 0xABCD, 4, 8) == 0xBC - 256);
  CHECK(result_of<int>("bfe.s32", lowest, 30, 8) == -2);
  CHECK(result_of<int>("bfe.s32", -1, 4, 0) == 0);
  CHECK(result_of<int>("bfi.b32", 0x123, 0xABCD, 4, 8) == 0xA23D);
  CHECK(result_of<int>("prmt.b32", 0x33228100, 0x77665544, 0x6913) == 0x66FF8133);
  CHECK(result_of<int>("clz.b32", 0x100) == 23);
}

/// The fault in decoding and launching a kernel, or nothing.
std::string fault_in(const std::string& body, const std::string& header = "()",
                     const std::string& before = "") {
  const std::string ptx = before + ".entry k" + header + "{ .reg .b32 %r<2>;" + body + "}";
  try {
    static Memory memory;
    Module module{ptx, memory};
    const Program program = decode(module, "k");
    static char argument[40000];
    void* const arguments[] = {argument};
    const Launch launch{program, {}, arguments};
    return "";
  } catch (const Fault& fault) {
    return fault.message.substr(0, fault.message.find('\n'));
  }
}

TEST_CASE("nothing unknown is passed over") {
  CHECK(fault_in("add.s32 %r0, %r1, 1; ret;").empty());
  CHECK(fault_in("ret; add.sat.s32 %r0, %r1, 1;") == "unknown instruction `add.sat.s32`");
  CHECK(fault_in("max.NaN.f32 %r0, %r1, %r1;") == "unknown instruction `max.NaN.f32`");
  CHECK(fault_in("max.f32 %r0, %r1, %r1, %r1;") == "unknown syntax: `,` in place of `;`");
  CHECK(fault_in("mov.f32 %r0, 1.5;") == "unknown number `1.5`");
  CHECK(fault_in("mov.b32 %r0, %r2;") == "`%r2` is no known register or variable");
  CHECK(fault_in("mov.b32 %r0, %clock;") == "`%clock` is no known register or variable");
  CHECK(fault_in("bra nowhere;") == "unknown label `nowhere`");
  CHECK(fault_in(".reg .f16 half;") == "unknown type or directive `.f16`");
  CHECK(fault_in(".loc 1 2 3") == "unknown directive `.loc`");
  CHECK(fault_in("", "() .reqntid 32") == "unknown directive `.reqntid`");
  CHECK(fault_in("", "()", ".alias a, b;") == "unknown directive `.alias`");
}

// nvcc refuses such a kernel itself.
TEST_CASE("the limit on parameters") {
  CHECK(fault_in("", "(.param .b8 p[32764])").empty());
  CHECK(fault_in("", "(.param .b8 p[32765])").starts_with("launch limit: the size of the param"));
}

}  // namespace
}  // namespace emulator_checks
