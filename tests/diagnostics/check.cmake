# Compiles SOURCE with -D${CASE} and checks the compiler's message against the case's `expect` line.

file(READ "${SOURCE}" source)
string(REGEX MATCH "defined\\(${CASE}\\)\n *// expect: ([^\n]*)" _ "${source}")
string(REPLACE " | " ";" expected "${CMAKE_MATCH_1}")

execute_process(
  COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
          "${COMPILER}" -std=c++20 -fsyntax-only -D${CASE} ${FLAGS} "${SOURCE}"
  RESULT_VARIABLE status OUTPUT_VARIABLE message ERROR_VARIABLE message)

string(REGEX MATCHALL "error:" errors "${message}")
# From version 14, g++ also quotes the source under each "required from". Those quotes do not count.
string(REGEX REPLACE "(required from[^\n]*\n)( +[0-9]* \\|[^\n]*\n)+" "\\1" unquoted "${message}")
string(REGEX MATCHALL "\n" lines "${unquoted}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)
if(NOT expected OR status EQUAL 0 OR NOT error_count EQUAL 1 OR line_count GREATER 15)
  message(FATAL_ERROR "${error_count} errors in ${line_count} lines:\n${message}")
endif()

# Compilers differ in namespaces, spaces, and how they spell the key in At<...>.
string(REGEX REPLACE "tautnn::|fault::|detail::|Literal<[0-9UL]+>|[{}\"]|', '|'" "" plain "${message}")
string(REPLACE " >" ">" plain "${plain}")
string(REPLACE " >" ">" plain "${plain}")
foreach(part IN LISTS expected)
  string(FIND "${plain}" "${part}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "\"${part}\" is not in:\n${message}")
  endif()
endforeach()
