// The table's floating-point instructions. The host's IEEE arithmetic does the rounding.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

#include "cuda/emulator/fault.hpp"
#include "cuda/emulator/ptx/table.hpp"

namespace emulator {
namespace {

struct Rounding {
  const char* name;
  std::int16_t mode = FE_TONEAREST;
};

constexpr Rounding unrounded[] = {{""}};
constexpr Rounding to_float[] = {
    {".rn"}, {".rz", FE_TOWARDZERO}, {".rm", FE_DOWNWARD}, {".rp", FE_UPWARD}};
constexpr Rounding to_integer[] = {
    {".rni"}, {".rzi", FE_TOWARDZERO}, {".rmi", FE_DOWNWARD}, {".rpi", FE_UPWARD}};

/// Adds `name` with each rounding, and where f32 takes part also with .ftz and .sat.
/// `types` is one type, or a conversion's two.
void add_variants(Table& table, const std::string& name, std::span<const Rounding> roundings,
                  const std::string& types, Opcode opcode) {
  const bool from_f32 = types.ends_with(".f32");
  const bool to_f32 = types.starts_with(".f32") && !name.starts_with("setp");
  const bool may_saturate =
      to_f32 && (name == "add" || name == "sub" || name == "mul" || name == "fma" || name == "cvt");
  for (const Rounding& rounding : roundings) {
    for (const bool flush : {false, true}) {
      for (const bool saturate : {false, true}) {
        if ((flush && !from_f32 && !to_f32) || (saturate && !may_saturate)) continue;
        opcode.rounding = rounding.mode;
        opcode.flushes_sources = flush && from_f32;
        opcode.flushes_result = flush && to_f32;
        opcode.saturates = saturate;
        const bool modified = flush || saturate || rounding.mode != FE_TONEAREST;
        table.add(text(name, rounding.name, flush ? ".ftz" : "", saturate ? ".sat" : "", types),
                  opcode, modified ? Action::compute_modified : Action::compute);
      }
    }
  }
}

/// A NaN loses to a number, and -0 is less than +0.
template <class T>
T smaller(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

/// Saturates. NaN gives 0, but only the top bit if either type has 64 bits.
template <class Integer, class T>
Integer rounded_to(T value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) {
    if (sizeof(T) < 8 && sizeof(Integer) < 8) return 0;
    return static_cast<Integer>(Bits{1} << (8 * sizeof(Integer) - 1));
  }
  const T whole = std::nearbyint(value);
  if (whole >= std::ldexp(T{1}, Limits::digits)) return Limits::max();
  return whole <= static_cast<T>(Limits::min()) ? Limits::min() : static_cast<Integer>(whole);
}

template <class T, class... Integer>
void add_conversions(Table& table) {
  const auto add = [&]<class I>(I) {
    add_variants(table, "cvt", to_float, type_name<T>() + type_name<I>(),
                 computing([](I a) { return static_cast<T>(a); }));
    add_variants(table, "cvt", to_integer, type_name<I>() + type_name<T>(),
                 computing([](T a) { return rounded_to<I>(a); }));
  };
  (add(Integer{}), ...);
}

template <class T>
void add_floats(Table& table) {
  const std::string type = type_name<T>();
  const auto plain = [&](const char* name, const Opcode& opcode) {
    add_variants(table, name, unrounded, type, opcode);
  };
  const auto rounded = [&](const char* name, const Opcode& opcode) {
    add_variants(table, name, to_float, type, opcode);
  };
  rounded("add", computing([](T a, T b) { return a + b; }));
  rounded("sub", computing([](T a, T b) { return a - b; }));
  rounded("mul", computing([](T a, T b) { return a * b; }));
  rounded("div", computing([](T a, T b) { return a / b; }));
  rounded("fma", computing([](T a, T b, T c) { return std::fma(a, b, c); }));
  rounded("rcp", computing([](T a) { return 1 / a; }));
  rounded("sqrt", computing([](T a) { return std::sqrt(a); }));
  // Without a rounding modifier ptxas may fuse these. Here they stay apart.
  for (const char* name : {"add", "sub", "mul"}) plain(name, table.at(text(name, ".rn", type)));

  plain("neg", computing([](T a) { return -a; }));
  plain("abs", computing([](T a) { return std::fabs(a); }));
  plain("min", computing([](T a, T b) { return smaller(a, b); }));
  plain("max", computing([](T a, T b) { return -smaller(-a, -b); }));
  table.add("copysign" + type, computing([](T sign, T a) { return std::copysign(a, sign); }));

  plain("setp.eq", computing([](T a, T b) { return a == b; }));
  plain("setp.ne", computing([](T a, T b) { return std::islessgreater(a, b); }));
  plain("setp.lt", computing([](T a, T b) { return a < b; }));
  plain("setp.le", computing([](T a, T b) { return a <= b; }));
  plain("setp.gt", computing([](T a, T b) { return a > b; }));
  plain("setp.ge", computing([](T a, T b) { return a >= b; }));
  plain("setp.num", computing([](T a, T b) { return !std::isunordered(a, b); }));
  // These hold if either is NaN.
  plain("setp.equ", computing([](T a, T b) { return !std::islessgreater(a, b); }));
  plain("setp.neu", computing([](T a, T b) { return a != b; }));
  plain("setp.ltu", computing([](T a, T b) { return !std::isgreaterequal(a, b); }));
  plain("setp.leu", computing([](T a, T b) { return !std::isgreater(a, b); }));
  plain("setp.gtu", computing([](T a, T b) { return !std::islessequal(a, b); }));
  plain("setp.geu", computing([](T a, T b) { return !std::isless(a, b); }));
  plain("setp.nan", computing([](T a, T b) { return std::isunordered(a, b); }));

  plain("rsqrt.approx", computing([](T a) { return static_cast<T>(1 / std::sqrt(double{a})); }));
  add_variants(table, "cvt", to_integer, type + type,
               computing([](T a) { return std::nearbyint(a); }));
  add_conversions<T, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                  std::uint16_t, std::uint32_t, std::uint64_t>(table);
}

/// The f64 approximations with .ftz read and write only the upper 32 bits.
double upper_half(double value) {
  if (std::fpclassify(value) == FP_SUBNORMAL) return std::copysign(0.0, value);
  return std::isnan(value) ? value : from_bits<double>(to_bits(value) >> 32 << 32);
}

/// The ISA only bounds the error of these, so a GPU's last bits may differ from the host's.
void add_approximations(Table& table) {
  const auto add = [&](const char* name, const Opcode& opcode) {
    add_variants(table, name, unrounded, ".f32", opcode);
  };
  add("ex2.approx", computing([](float a) { return std::exp2(a); }));
  add("lg2.approx", computing([](float a) { return std::log2(a); }));
  add("rcp.approx", table.at("rcp.rn.f32"));
  add("sqrt.approx", table.at("sqrt.rn.f32"));
  add("div.approx", computing([](float a, float b) {
        return std::fabs(b) > 0x1p126F ? a * std::copysign(0.F, b) : a / b;
      }));
  table.add("rcp.approx.ftz.f64",
            computing([](double a) { return upper_half(1 / upper_half(a)); }));
  table.add("rsqrt.approx.ftz.f64",
            computing([](double a) { return upper_half(1 / std::sqrt(upper_half(a))); }));
}

Bits flushed(Bits f32) { return (f32 & 0x7F800000) == 0 ? f32 & 0x80000000 : f32; }

}  // namespace

void add_float_opcodes(Table& table) {
  add_floats<float>(table);
  add_floats<double>(table);
  add_approximations(table);
  add_variants(table, "cvt", unrounded, ".f32.f32", computing([](float a) { return a; }));
  add_variants(table, "cvt", unrounded, ".f64.f32", computing([](float a) { return double{a}; }));
  add_variants(table, "cvt", to_float, ".f32.f64",
               computing([](double a) { return static_cast<float>(a); }));
}

Bits apply_modified(const Opcode& opcode, Bits a, Bits b, Bits c) {
  if (opcode.flushes_sources) {
    for (Bits* source : {&a, &b, &c}) *source = flushed(*source);
  }
  std::fesetround(opcode.rounding);
  Bits result = opcode.formula(a, b, c, 0);
  std::fesetround(FE_TONEAREST);
  if (opcode.flushes_result) result = flushed(result);
  if (!opcode.saturates) return result;
  const auto value = from_bits<float>(result);
  return to_bits(value > 0 ? std::min(value, 1.F) : 0.F);
}

}  // namespace emulator
