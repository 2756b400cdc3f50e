// Names that other people's headers define as macros, and that we or our dependencies may use.
//
// Each public header includes hide.hpp before its contents and restore.hpp after them. A name also
// needs a line in hide.hpp, since no macro can write an #undef. It must not be a macro of a header
// that we include, which restore.hpp would take away. tests/builds/macros.sh checks both, and
// compares the list with real headers.
#pragma once

#define TAUTNN_PRAGMA(words) _Pragma(#words)
#define TAUTNN_PUSH_MACRO(name) TAUTNN_PRAGMA(push_macro(#name))
#define TAUTNN_POP_MACRO(name) TAUTNN_PRAGMA(pop_macro(#name))

// clang-format off
#define TAUTNN_EACH_HIDDEN_MACRO(each) \
  /* Windows and MFC */ \
  each(min) each(max) each(near) each(far) each(small) each(hyper) each(interface) each(pascal) \
  each(new) each(IN) each(OUT) each(OPTIONAL) each(CONST) each(DELETE) each(ERROR) each(Yield) \
  /* Arduino, and libraries for it */ \
  each(abs) each(round) each(sq) each(square) each(constrain) each(radians) each(degrees) \
  each(bit) each(word) each(interrupts) each(swap) each(sign) each(clamp) each(B0) each(B1) \
  each(F) each(PI) each(INPUT) each(OUTPUT) each(DEFAULT) each(HIGH) each(LOW) \
  /* <complex.h> */ \
  each(I) each(complex) each(imaginary) \
  /* Qt */ \
  each(slots) each(signals) each(emit) each(foreach) each(forever) \
  /* X11 */ \
  each(None) each(Status) each(Bool) each(True) each(False) each(Success) each(Always) \
  each(Above) each(Below) each(Complex) \
  /* Apple's <AssertMacros.h>, Unreal and R */ \
  each(check) each(verify) each(require) each(ensure) each(error) each(length) \
  /* Compiler attributes, as kernels and vendors spell them */ \
  each(likely) each(unlikely) each(always_inline) each(noinline) each(packed) each(aligned) \
  /* Any other name in capitals here or in a dependency, as it could be some chip's register */ \
  each(A) each(A0) each(A1) each(A2) each(A3) each(AB) each(AF) each(ALPHA) each(AT) each(AU) \
  each(AX) each(B) each(B2) each(B3) each(BB) each(BC) each(BETA) each(BO) each(C) each(C1) \
  each(C2) each(CB) each(CBO) each(CBRT2) each(CBRT2I) each(CBRT4) each(CBRT4I) each(CHAR) \
  each(CI) each(CP) each(CT) each(CTA) each(CTI) each(CTI1) each(CTI2) each(CTO) each(CTR) \
  each(CTR1) each(CTR2) each(D) each(D1) each(D2) each(DT) each(E) each(E1) each(E2) each(E3) \
  each(EC) each(ELU) each(EN) each(ENUM) each(ET) each(EVS) each(FA) each(FC) each(FCT) each(FE) \
  each(FF) each(FROM) each(FSH) each(FSL) each(FST) each(FT) each(FUNCTOR) each(G) each(GELU) \
  each(GCC) each(GRU) each(H) each(H0) each(H1) each(H2) each(H3) each(H4) each(H5) each(H6) each(H7) \
  each(I0) each(I1) each(I2) each(I3) each(I4) each(I5) each(I6) each(I7) each(IDX) each(IF) \
  each(IG) each(IT) each(ITB) each(ITV) each(IX) each(J) each(JX) each(K) each(KD) each(L) \
  each(L0) each(L1) each(L2) each(L3) each(L4) each(L5) each(L6) each(L7) each(LE) each(LHS) \
  each(LN2) each(LOG10E) each(LOG2E) each(LSTM) each(M) each(M0) each(M1) each(M2) each(M3) \
  each(M4) each(M5) each(M6) each(M7) each(MA) each(MB) each(MC) each(MF) each(MI) each(N) \
  each(N1) each(N2) each(N3) each(N4) each(NR) each(NT) each(O) each(OA) each(OB) each(OC) \
  each(OCTI) each(OCTR) each(OE) each(OF) each(ON) each(OR) each(OS) each(OT) each(OX) each(P) \
  each(PI_2) each(PI_4) each(PT) each(PU) each(Q) each(Q2) each(R) each(REST) each(RF) each(RHS) \
  each(RS) each(S) each(S1) each(S2) each(SA) each(SAX) each(SC) each(SEQ) each(SFINAE) each(SGD) \
  each(SH) each(SL) each(SQRT2) each(SS) each(ST) each(STEP) each(T) each(T0) each(T1) each(T2) \
  each(T3) each(T4) each(TA) each(TAU) each(TB) each(TE) each(TF) each(TL) each(TO) each(TR) \
  each(TT) each(U) each(U1) each(U2) each(UT) each(UU) each(V) each(V0) each(V1) each(V10) \
  each(V11) each(V12) each(V13) each(V14) each(V15) each(V2) each(V3) each(V4) each(V5) each(V6) \
  each(V7) each(V8) each(V9) each(VC) each(VL) each(VR) each(VS) each(VT) each(VX) each(VY) \
  each(W) each(WH) each(WV) each(X) each(X11) each(X12) each(X21) each(X22) each(XCT) each(XT) \
  each(Y) each(Z)
// clang-format on
