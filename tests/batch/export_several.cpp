// Writes the header that several.cpp includes.
#include "infer/several.hpp"
#include "tautnn/io/export_header.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  tautnn::export_header(several::make_heads(), argv[1], "heads_weights");
}
