// The text by which files and exported headers tell one layer from another, such as "Scale<2>".
//
// It is a stored format, and the same with every compiler. So it is built from the arguments
// themselves: compilers differ in how they spell enums, classes, integer types and defaults. Only
// its qualified form, such as "audio::Scale<2>", has two spellings; see `lists_inline_namespaces`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tautnn/graph/kernel_size.hpp"
#include "tautnn/graph/members.hpp"
#include "tautnn/graph/number.hpp"
#include "tautnn/weights/plain_struct.hpp"
#include "tautnn/weights/template_arguments.hpp"

namespace tautnn::detail {

// g++ leaves out the namespace of a type that shares it with the function.
namespace apart {
template <class T>
constexpr auto spell_in_full() {
  return std::string_view{TAUTNN_SIGNATURE};
}
}  // namespace apart

/// The compiler's own spelling of `T`, which must never be stored.
template <class T>
constexpr std::string_view compiler_spelling() {
  constexpr std::string_view known = apart::spell_in_full<double>(),
                             wanted = apart::spell_in_full<T>();
  constexpr std::size_t first = known.rfind("double");
  return wanted.substr(first, wanted.size() - known.size() + std::string_view{"double"}.size());
}

constexpr bool is_lambda(std::string_view spelling) {
  for (; !spelling.empty(); spelling.remove_prefix(1)) {
    if (spelling.starts_with("<lambda") || spelling.starts_with("(lambda") ||
        spelling.starts_with("lambda [")) {
      return true;
    }
  }
  return false;
}

/// Where the first template arguments in `spelling` start, or its size.
constexpr std::size_t first_bracket(std::string_view spelling) {
  std::size_t at = 0;
  while (at < spelling.size() &&
         (spelling[at] != '<' || spelling.substr(at).starts_with("<unnamed>"))) {
    ++at;
  }
  return at;
}

/// Whether it is like "Outer<2>::Inner", whose 2 no pattern can reach.
constexpr bool is_inside_template(std::string_view spelling) {
  int depth = 0;
  for (std::size_t i = first_bracket(spelling); i < spelling.size(); ++i) {
    if (spelling[i] == '<') ++depth;
    if (spelling[i] == '>' && --depth == 0) return spelling.substr(i).starts_with(">::");
  }
  return false;
}

template <class T>
inline constexpr bool is_built_in = compiler_spelling<T>().starts_with("tautnn::") ||
                                    compiler_spelling<T>().starts_with("struct tautnn::");

inline namespace probed {
struct InlineProbe;
}

/// g++ and nvcc spell inline namespaces and clang does not, and neither can tell them from others.
inline constexpr bool lists_inline_namespaces =
    compiler_spelling<InlineProbe>().ends_with("probed::InlineProbe");

/// Whether the twelve decimal places of a label hold `number` exactly.
constexpr bool suits_label(double number) {
  const double size = number < 0 ? -number : number;
  if (!(size < 1e6)) return false;
  const auto units = static_cast<std::uint64_t>(size * 1e12 + 0.25);
  return static_cast<double>(units) / 1e12 == size;
}

/// With a `Capacity` of 0 it only counts characters, which gives the capacity for a second run.
template <std::size_t Capacity, bool Qualifies>
class IdentityWriter {
 public:
  std::array<char, Capacity> characters{};
  std::size_t size = 0;
  /// False once a "?" stands for something that C++20 cannot look into.
  bool is_complete = true;
  /// False once it stands for arguments that another compiler might be able to list.
  bool is_certain = true;

  /// A built-in layer's label says all that changes its result, though it may round a constant. A
  /// user's label may say less, so the layer's arguments follow it.
  template <class L>
  constexpr void layer() {
    constexpr Text label = L::label();
    if (label == type_name<L>) scopes<L>();
    write(label.view());
    if constexpr (is_built_in<L>) {
      if constexpr (HasListableArguments<L>) rounded_constant(ArgumentsOf<L>{});
    } else if constexpr (label.overflowed) {
      type<L>();
    } else {
      arguments<L>();
    }
  }

  template <class T>
  constexpr void type() {
    if constexpr (std::is_integral_v<T>) {
      write(integer_name<T>());
    } else if constexpr (std::is_floating_point_v<T> || std::is_void_v<T>) {
      write(type_name<T>);
    } else if constexpr ((std::is_class_v<T> || std::is_enum_v<T>) &&
                         !is_lambda(compiler_spelling<T>())) {
      scopes<T>();
      write(type_name<T>);
      arguments<T>();
    } else {
      unknown("?");
    }
  }

  template <class T>
  constexpr void value(const T& given) {
    if constexpr (std::is_same_v<T, Number>) {
      real(given.value());
    } else if constexpr (std::is_floating_point_v<T>) {
      real(static_cast<double>(given));
    } else if constexpr (std::is_enum_v<T>) {
      value(static_cast<std::underlying_type_t<T>>(given));
    } else if constexpr (std::is_same_v<T, char>) {  // Only some platforms give it a sign.
      value(static_cast<unsigned char>(given));
    } else if constexpr (std::is_integral_v<T>) {
      write((Text{} << +given).view());
    } else if constexpr (std::is_same_v<T, Kernel>) {
      values(given.height, given.width);
    } else if constexpr (is_list<T>) {
      write("{");
      bool is_first = true;
      for (const auto& element : given) next(is_first).value(element);
      write("}");
    } else if constexpr (std::is_class_v<T> && alignof(T) == 1 && !std::is_aggregate_v<T> &&
                         std::has_unique_object_representations_v<T>) {  // Such as a string.
      using Bytes = std::array<unsigned char, sizeof(T)>;
      value(TAUTNN_BIT_CAST(Bytes, given));
    } else if constexpr (IsPlainStruct<T>) {
      unpack(member_addresses(given), [&](const auto*... members) { this->values(*members...); });
    } else {
      unknown("?");
    }
  }

 private:
  constexpr void write(std::string_view text) {
    for (const char character : text) {
      if (Capacity != 0) characters[size] = character;
      ++size;
    }
  }

  constexpr void unknown(std::string_view text) {
    is_complete = false;
    write(text);
  }

  /// The namespaces and classes around a user's type. Those of libraries vary with the platform.
  template <class T>
  constexpr void scopes() {
    if constexpr (Qualifies && !is_built_in<T> && !compiler_spelling<T>().starts_with("std::")) {
      constexpr std::string_view spelling = spell_type<T>();
      constexpr auto name_at = last_name_in(spelling).data() - spelling.data();
      scopes_ending(spelling.substr(0, static_cast<std::size_t>(name_at)));
    }
  }

  /// It starts after any function or template, which compilers spell differently.
  constexpr void scopes_ending(std::string_view text) {
    if (!text.ends_with("::")) return;
    text.remove_suffix(2);
    for (const std::string_view anonymous : {"{anonymous}", "(anonymous namespace)", "<unnamed>"}) {
      if (text.ends_with(anonymous))
        return scopes_ending(text.substr(0, text.size() - anonymous.size()));
    }
    std::size_t first = text.size();
    while (is_name_character(text[first - 1])) --first;
    const std::string_view name = text.substr(first);
    if (name.empty() || name == "const" || name == "mutable") return;
    scopes_ending(text.substr(0, first));
    if (name.starts_with("_GLOBAL__N_")) return;  // nvcc's name for an anonymous namespace.
    write(name);
    write("::");
  }

  constexpr IdentityWriter& next(bool& is_first) {
    if (!is_first) write(", ");
    is_first = false;
    return *this;
  }

  template <class... T>
  constexpr void values(const T&... given) {
    write("{");
    [[maybe_unused]] bool is_first = true;
    (next(is_first).value(given), ...);
    write("}");
  }

  /// The widths of `long` and `size_t` differ between a host and its firmware.
  template <class T>
  static constexpr std::string_view integer_name() {
    if (std::is_same_v<T, bool>) return "bool";
    if (std::is_same_v<T, char>) return "char";
    if (sizeof(T) == 1) return std::is_signed_v<T> ? "int8" : "uint8";
    if (sizeof(T) == 2) return std::is_signed_v<T> ? "int16" : "uint16";
    return std::is_signed_v<T> ? "int" : "unsigned";
  }

  /// In decimal where that is exact, and otherwise "#" and the bits in hexadecimal.
  constexpr void real(double number) {
    if (suits_label(number)) return write((Text{} << number).view());
    write("#");
    const auto bits = TAUTNN_BIT_CAST(std::uint64_t, number);
    for (int shift = 60; shift >= 0; shift -= 4) {
      write(std::string_view{"0123456789abcdef"}.substr(bits >> shift & 15, 1));
    }
  }

  template <class T>
  constexpr void arguments() {
    constexpr std::string_view spelling = compiler_spelling<T>();
    if constexpr (HasListableArguments<T>) {
      write("<");
      arguments(ArgumentsOf<T>{});
      write(">");
    }
    if constexpr (is_inside_template(spelling)) {
      unknown("<?>");
    } else if constexpr (first_bracket(spelling) < spelling.size() && !HasListableArguments<T>) {
      unknown("<?>");
      is_certain = false;
    }
  }

  template <class... Arguments>
  constexpr void arguments(ArgumentList<Arguments...>) {
    [[maybe_unused]] bool is_first = true;
    (argument(Arguments{}, is_first), ...);
  }

  template <class T>
  constexpr void argument(TypeArgument<T>, [[maybe_unused]] bool& is_first) {
    // How weights started has no part in what a layer computes.
    if constexpr (!(is_built_in<T> && Initialisation<T>)) {
      next(is_first).template type<std::remove_cv_t<T>>();
    }
  }

  template <auto Given>
  constexpr void argument(ValueArgument<Given>, bool& is_first) {
    next(is_first).value(Given);
  }

  /// A built-in layer's constant, such as `eps` or a slope, is its first Number.
  template <class First, class... Rest>
  constexpr void rounded_constant(ArgumentList<First, Rest...>) {
    if constexpr (requires { number_in(First{}); }) {
      if (!suits_label(number_in(First{}))) values(number_in(First{}));
    } else {
      rounded_constant(ArgumentList<Rest...>{});
    }
  }

  constexpr void rounded_constant(ArgumentList<>) {}

  template <auto Given>
    requires std::is_same_v<std::remove_cvref_t<decltype(Given)>, Number>
  static constexpr double number_in(ValueArgument<Given>) {
    return Given.value();
  }
};

struct AsLayer {};
struct AsQualifiedLayer {};
struct AsType {};

template <class T, class Kind, std::size_t Capacity>
constexpr auto write_identity() {
  IdentityWriter<Capacity, std::is_same_v<Kind, AsQualifiedLayer>> writer;
  if constexpr (!std::is_same_v<Kind, AsType>) {
    writer.template layer<T>();
  } else {
    writer.template type<T>();
  }
  return writer;
}

// Written during compilation, where -ffast-math cannot change a digit.
template <class T, class Kind>
inline constexpr auto written_identity =
    write_identity<T, Kind, write_identity<T, Kind, 0>().size>();

template <class T, class Kind = AsLayer>
inline constexpr std::string_view identity{written_identity<T, Kind>.characters.data(),
                                           written_identity<T, Kind>.size};

/// False if layers that compute different things may have this layer's identity.
template <class L>
inline constexpr bool is_identified =
    written_identity<L, AsLayer>.is_complete || !(L::label() == type_name<L>);

}  // namespace tautnn::detail
