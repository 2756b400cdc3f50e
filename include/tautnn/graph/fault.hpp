// What our compile errors are made of.
//
// Each is a function whose body fails. Compilers instantiate function bodies last and once, so the
// code around a mistake still compiles, and a mistake costs exactly one error. The template
// arguments, which compilers print, say which layer, what it expects and what it receives.
#pragma once

#include "tautnn/support/portability.hpp"
#include "tautnn/support/text.hpp"

namespace tautnn::fault {

#if TAUTNN_SHOWS_STRING_ARGUMENTS
template <detail::Literal Key>
struct At;
#else
template <char... Key>
struct At;
#endif

template <class>
struct Expects;
template <class>
struct Receives;

template <class...>
inline constexpr bool allowed = false;

}  // namespace tautnn::fault
