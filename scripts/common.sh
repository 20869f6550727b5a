# shellcheck shell=bash
# Shared by the scripts that build parity.

# install_while_compiling "PURPOSE..." CARGO_ARGUMENT...
# Downloading and compiling wait on different things, so they run side by side.
install_while_compiling() {
  # `compiling` is global, since the trap runs after a failure has ended this function.
  local purposes
  read -ra purposes <<<"$1"
  shift
  scripts/install compiler
  cargo "$@" &
  compiling=$!
  # A script's background jobs ignore Ctrl-C.
  trap 'kill "$compiling" 2>/dev/null' EXIT
  scripts/install "${purposes[@]}"
  wait "$compiling"
  trap - EXIT
}
