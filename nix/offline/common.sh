# shellcheck shell=bash
# Shared by the scripts/nix-offline* commands, which set `root` first. It changes none of the
# machine's own Nix or apt settings.

: "${root:?}"
NIX_CONFIG="$(cat "$root/nix/offline/nix.conf")"
export NIX_CONFIG

fail() {
  echo "error: $*" >&2
  exit 2
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

need() {
  command -v "$1" >/dev/null || fail "the offline source needs $1 on PATH, to fetch $2"
}

# Installs Debian's Nix if there is none, and makes `work`, a folder that goes on exit.
begin() {
  [ "$(uname -sm)" = "Linux x86_64" ] || fail "the offline source is for x86_64 Linux only: use nix run .#parity"
  if ! command -v nix >/dev/null; then
    need apt-get Nix
    as_root apt-get update -qq >&2
    as_root apt-get install -qq -y --no-install-recommends nix-bin >&2
  fi
  [ -e /nix ] || as_root install -d -o "$(id -u)" /nix
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cp "$root/nix/offline/registry.json" "$work"
  NIX_CONFIG+=$'\n'"flake-registry = $work/registry.json"
}

# apt, seeing only Debian 12's main suite and no installed package. The security suite drops old
# versions within weeks, so nothing is pinned from it.
debian() {
  [ -e "$work/apt/conf" ] || prepare_apt >&2
  apt-get -c "$work/apt/conf" "$@"
}

prepare_apt() {
  need apt-get "Debian's packages"
  local keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror=${PARITY_DEBIAN_MIRROR:-}
  # shellcheck disable=SC2016
  [ -n "$mirror" ] || mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
    awk '/\/debian\/?$/ && !found++')
  [ -n "$mirror" ] || fail "apt knows no Debian mirror: set PARITY_DEBIAN_MIRROR to the address of one"
  [ -e $keyring ] || fail "$keyring is missing: install debian-archive-keyring"
  mkdir -p "$work"/apt/{lists/partial,cache/archives/partial,none}
  touch "$work/apt/status"
  echo "deb [arch=amd64 signed-by=$keyring] $mirror bookworm main" >"$work/apt/sources.list"
  cat >"$work/apt/conf" <<END
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::CNF;
Acquire::Languages "none";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Dir::Cache "$work/apt/cache";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::Etc::PreferencesParts "$work/apt/none";
Dir::Etc::SourceList "$work/apt/sources.list";
Dir::Etc::SourceParts "$work/apt/none";
Dir::State "$work/apt";
Dir::State::Lists "$work/apt/lists";
Dir::State::status "$work/apt/status";
END
  apt-get -c "$work/apt/conf" update -qq --error-on=any || fail "can't read the package lists of $mirror"
}

conda() {
  need micromamba "conda-forge's packages"
  CONDA_PKGS_DIRS=$work/conda micromamba create --yes --quiet --prefix "$work/conda-prefix" \
    --override-channels --channel conda-forge --no-deps "$@"
}

# Makes the folder that the build starts from, as $work/busybox.
unpack_busybox() {
  (cd "$work" && debian download -qq "$1") || return
  dpkg-deb --extract "$work"/busybox-static_*.deb "$work/busybox-package"
  install -D "$work/busybox-package/bin/busybox" "$work/busybox/busybox"
  ln -s busybox "$work/busybox/sh"
}
