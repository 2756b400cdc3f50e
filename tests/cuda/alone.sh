#!/usr/bin/env bash
# Usage: alone.sh PROGRAM
# Runs each test case named "alone: ..." in a process of its own. Exits with 77 if there is no GPU.
set -euo pipefail
program=$1

# check CASE MESSAGE
check() {
  local output status=0
  output=$("$program" --no-skip --test-case="alone: $1*" 2>&1) || status=$?
  echo "$output"
  ((status == 0)) || exit "$status"
  grep -Eq 'test cases: +1 \| +1 passed' <<<"$output"
  grep -qF "$2" <<<"$output"
}

check 'a wrong index' 'must be a whole number from 0 to 3'
check 'a model in place' 'pass device_view'
check 'a program ends' 'Status: SUCCESS'
