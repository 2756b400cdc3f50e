// Built as C++17. Even the program's own use of the library must not add an error.
#if defined(HEADER)
// expect: tautnn needs C++20
#include HEADER

tautnn::Model<tautnn::Sequential<tautnn::Linear<2, 1>>> model;
#endif
