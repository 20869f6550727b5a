#!/bin/sh
# Stands in for bubblewrap, which WebKit calls as `bwrap --args DESCRIPTOR -- COMMAND`. WebKit's
# sandbox is made as usual, but is shown the /proc that there is, and not a new one.
set -eu
arguments=$(mktemp)
sed -z 's|^--proc$|--ro-bind\x00/proc|' "/proc/self/fd/$2" >"$arguments"
shift 2
exec <"$arguments"
rm "$arguments"
exec "${PARITY_BWRAP:?}" --args 0 "$@"
