# What `nix flake check` builds. The tests that need more than Nix's sandbox run in scripts/test.
{ pkgs, parity }:
{
  package = parity;

  clippy = parity.unwrapped.overrideAttrs (old: {
    pname = "parity-clippy";
    nativeBuildInputs = old.nativeBuildInputs ++ [ pkgs.clippy ];
    buildPhase = "cargo clippy --offline -- --deny warnings";
    installPhase = "touch $out";
  });

  gauntlet = import ./comparison.nix {
    inherit parity;
    name = "gauntlet";
    reference = ../seeds/gauntlet/before;
    candidate = ../seeds/gauntlet/before;
    args = [
      "--only"
      "css-*"
    ];
    shards = 2;
  };
}
