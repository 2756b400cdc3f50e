# Sourced by the checks: moves to an empty folder, which is removed at the end.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
trap 'echo "line $LINENO failed"' ERR

# fails_with CAUSE COMMAND...: it fails, with one line that holds CAUSE.
fails_with() {
  if "${@:2}" >/dev/null 2>error; then return 1; fi
  cat error
  [[ $(wc -l <error) -eq 1 ]] && grep -qF -- "$1" error
}
