// tautnn.hpp, with the CSV reader and the weight files of float models compiled in one source file
// instead of every one. That file defines TAUTNN_COMPILE_HERE before it includes this.
#pragma once

#ifdef TAUTNN_COMPILE_HERE
#define TAUTNN_INSTANCE template
#else
#define TAUTNN_INSTANCE extern template
#define TAUTNN_JSON_ELSEWHERE
#endif

#include "tautnn/tautnn.hpp"

#include "tautnn/support/macros/hide.hpp"

namespace tautnn::inline TAUTNN_TARGET {

TAUTNN_INSTANCE Dataset read_csv(const std::filesystem::path&, const CsvOptions&);
TAUTNN_INSTANCE Dataset parse_csv(std::string_view, std::string_view, const CsvOptions&);

}  // namespace tautnn::inline TAUTNN_TARGET

namespace tautnn::detail::inline TAUTNN_TARGET::io {

TAUTNN_INSTANCE std::string parse_json<>(std::string_view, const JsonVisitor&);
TAUTNN_INSTANCE Metadata metadata_of(const std::filesystem::path&);
TAUTNN_INSTANCE void save_block(const Description&, const float*, const std::filesystem::path&,
                                const Metadata&);
TAUTNN_INSTANCE LoadResult load_block(const Description&, const float*, float*, Metadata&,
                                      const std::filesystem::path&, const LoadOptions&,
                                      void (*)(float*));

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io

#undef TAUTNN_INSTANCE

#include "tautnn/support/macros/restore.hpp"
