// The table's integer, bit and predicate instructions.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

#include "cuda/emulator/fault.hpp"
#include "cuda/emulator/ptx/table.hpp"

namespace emulator {
namespace {

using Word = std::uint32_t;
__extension__ using Int128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

template <class T>
constexpr Word width = 8 * sizeof(T);

/// Holds any product or quotient of two T.
template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, Int128, Unsigned128>;

template <class T>
Wide<T> divisor(T value) {
  if (value == 0) fail("integer division by zero");
  return value;
}

/// bfe: bits beyond the field, or beyond the value, are zero or else copies of the field's top bit.
template <class T>
T extract_field(T value, Word position, Word length) {
  position &= 0xFF;
  length = std::min(length & 0xFF, width<T>);
  if (length == 0) return 0;
  const Wide<T> field = Wide<T>{value} >> std::min(position, width<T>);
  return static_cast<T>(field << (128 - length) >> (128 - length));
}

template <class T>
T insert_field(T field, T into, Word position, Word length) {
  position = std::min(position & 0xFF, width<T>);
  const Unsigned128 mask = ((Unsigned128{1} << std::min(length & 0xFF, width<T>)) - 1) << position;
  return static_cast<T>((into & ~mask) | (Unsigned128{field} << position & mask));
}

/// prmt: each digit of `selector` picks one of the eight bytes, or with 8 added that byte's sign.
Word permute_bytes(Word low, Word high, Word selector) {
  const Bits bytes = Bits{high} << 32 | low;
  Word result = 0;
  for (Word i = 0; i < 4; ++i, selector >>= 4) {
    const auto byte = static_cast<Word>(bytes >> 8 * (selector & 7) & 0xFF);
    result |= ((selector & 8) == 0 ? byte : (byte >> 7) * 0xFF) << 8 * i;
  }
  return result;
}

template <class T>
void add_arithmetic(Table& table) {
  const auto add = [&, type = type_name<T>()](const char* name, const Opcode& opcode) {
    table.add(name + type, opcode);
  };
  // In Bits these wrap around, and the low bits are right for either sign.
  add("add", computing([](Bits a, Bits b) { return a + b; }));
  add("sub", computing([](Bits a, Bits b) { return a - b; }));
  add("mul.lo", computing([](Bits a, Bits b) { return a * b; }));
  add("mad.lo", computing([](Bits a, Bits b, Bits c) { return a * b + c; }));
  add("mul.hi", computing([](T a, T b) { return Wide<T>{a} * b >> width<T>; }));
  add("div", computing([](T a, T b) { return a / divisor(b); }));
  add("rem", computing([](T a, T b) { return a % divisor(b); }));
  add("min", computing([](T a, T b) { return std::min(a, b); }));
  add("max", computing([](T a, T b) { return std::max(a, b); }));
  add("shr", computing([](T a, Word count) { return Wide<T>{a} >> std::min(count, width<T>); }));
  add("setp.eq", computing([](T a, T b) { return a == b; }));
  add("setp.ne", computing([](T a, T b) { return a != b; }));
  add("setp.lt", computing([](T a, T b) { return a < b; }));
  add("setp.le", computing([](T a, T b) { return a <= b; }));
  add("setp.gt", computing([](T a, T b) { return a > b; }));
  add("setp.ge", computing([](T a, T b) { return a >= b; }));
  if constexpr (sizeof(T) < 8) {
    add("mul.wide", computing([](T a, T b) { return to_bits(a) * to_bits(b); }));
    add("mad.wide", computing([](T a, T b, Bits c) { return to_bits(a) * to_bits(b) + c; }));
  }
  if constexpr (sizeof(T) > 2)
    add("bfe", computing([](T a, Word at, Word length) { return extract_field(a, at, length); }));
  if constexpr (std::is_signed_v<T>) {
    add("neg", computing([](Bits a) { return -a; }));
    add("abs", computing([](T a) { return a < 0 ? -to_bits(a) : to_bits(a); }));
  }
}

void add_logic(Table& table, const std::string& type) {
  table.add("and" + type, computing([](Bits a, Bits b) { return a & b; }), Action::merge);
  table.add("or" + type, computing([](Bits a, Bits b) { return a | b; }), Action::merge);
  table.add("xor" + type, computing([](Bits a, Bits b) { return a ^ b; }));
  table.add("not" + type, computing([](Bits a) { return ~a; }));
}

template <class T>
void add_bits(Table& table) {
  const std::string type = text(".b", width<T>);
  add_logic(table, type);
  for (const char* same : {"shr", "setp.eq", "setp.ne"})
    table.add(same + type, table.at(same + type_name<T>()));
  table.add("shl" + type, computing([](Bits a, Word n) { return n < width<T> ? a << n : 0; }));
  if constexpr (sizeof(T) > 2) {
    table.add("clz" + type, computing([](T a) { return std::countl_zero(a); }));
    table.add("popc" + type, computing([](T a) { return std::popcount(a); }));
    table.add("bfi" + type,
              computing([](T a, T b, Word at, Word n) { return insert_field(a, b, at, n); }),
              Action::merge);
  }
}

/// From `mad` and `.lo` come mad.lo.cc, madc.lo and madc.lo.cc.
void add_with_carry(Table& table, const char* name, const char* half, std::uint8_t sources,
                    Formula formula) {
  for (const auto& [reads, writes] : {std::pair{false, true}, {true, false}, {true, true}}) {
    table.add(
        text(name, reads ? "c" : "", half, writes ? ".cc" : "", ".u32"),
        {.formula = formula, .sources = sources, .reads_carry = reads, .writes_carry = writes},
        Action::compute_with_carry);
  }
}

Bits low_word(Bits value) { return value & 0xFFFFFFFF; }

void add_carries(Table& table) {
  add_with_carry(table, "add", "", 2, [](Bits a, Bits b, Bits, Bits carry) {
    return low_word(a) + low_word(b) + carry;
  });
  add_with_carry(table, "sub", "", 2, [](Bits a, Bits b, Bits, Bits carry) {
    return low_word(a) - low_word(b) - carry;
  });
  add_with_carry(table, "mad", ".lo", 3, [](Bits a, Bits b, Bits c, Bits carry) {
    return low_word(a * b) + low_word(c) + carry;
  });
  add_with_carry(table, "mad", ".hi", 3, [](Bits a, Bits b, Bits c, Bits carry) {
    return (low_word(a) * low_word(b) >> 32) + low_word(c) + carry;
  });
}

template <class From, class... To>
void add_casts_from(Table& table) {
  const auto add = [&]<class T>(T) {
    table.add("cvt" + type_name<T>() + type_name<From>(),
              computing([](From a) { return static_cast<T>(a); }));
  };
  (add(To{}), ...);
}

template <class... T>
void add_casts(Table& table) {
  (add_casts_from<T, T...>(table), ...);
}

}  // namespace

void add_integer_opcodes(Table& table) {
  add_arithmetic<std::int16_t>(table);
  add_arithmetic<std::int32_t>(table);
  add_arithmetic<std::int64_t>(table);
  add_arithmetic<std::uint16_t>(table);
  add_arithmetic<std::uint32_t>(table);
  add_arithmetic<std::uint64_t>(table);
  add_bits<std::uint16_t>(table);
  add_bits<std::uint32_t>(table);
  add_bits<std::uint64_t>(table);
  add_logic(table, ".pred");
  add_carries(table);
  add_casts<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
            std::uint32_t, std::uint64_t>(table);

  table.add("prmt.b32", computing([](Word a, Word b, Word c) { return permute_bytes(a, b, c); }),
            Action::merge);
  table.add("shf.l.wrap.b32", computing([](Word low, Word high, Word count) {
              return (Bits{high} << 32 | low) << (count & 31) >> 32;
            }));
  table.add("shf.r.wrap.b32", computing([](Word low, Word high, Word count) {
              return (Bits{high} << 32 | low) >> (count & 31);
            }));
}

}  // namespace emulator
