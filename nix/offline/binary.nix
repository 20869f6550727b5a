# Compiles parity with conda-forge's Rust and Debian's C toolchain.
{ pins, debian }:
let
  inherit (debian) runCommand unpack;

  toolchain = unpack "parity-toolchain" (pins.debs [ "build" ]) ''
    ln -s gcc usr/bin/cc
    for package in ${toString pins.rust}; do
      ${debian.unpackConda "$out" "$package" "usr"}
    done
  '';

  # The binary names these by their store path, so it starts on any host.
  libc = debian.libraries (unpack "parity-libc" (pins.debs [ "libc" ]) "");

  vendor = runCommand "parity-crates" { } ''
    mkdir $out
    add() {
      tar -xzf $1 -C $out
      echo "{\"files\":{},\"package\":\"$3\"}" > $out/$(basename $2 .crate)/.cargo-checksum.json
    }
    ${builtins.concatStringsSep "\n" (map (crate: "add ${crate} ${crate.name} ${crate.sha256}") pins.crates)}
  '';

  # Only parity and the crates that Cargo.toml singles out are optimised, so that two cores can
  # build it in minutes.
  cargo = arguments: ''
    mkdir .cargo
    cat > .cargo/config.toml <<'END'
    source.crates-io.replace-with = "pinned"
    source.pinned.directory = "${vendor}"
    profile.dev = { debug-assertions = false, incremental = false }
    END
    ${debian.enter toolchain "--ro-bind"} --bind $PWD /build --chdir /build --setenv HOME /build \
      cargo rustc --frozen --config profile.dev.package.web-parity.opt-level=1 --bin parity -- ${arguments}
  '';

  dependencies = runCommand "parity-dependencies" { } ''
    mkdir -p crate/src && cd crate
    cp ${../../Cargo.toml} Cargo.toml
    cp ${../../Cargo.lock} Cargo.lock
    echo 'fn main() {}' | tee build.rs > src/main.rs
    touch src/lib.rs
    ${cargo ""}
    rm -r target/debug/.fingerprint/web-parity-*
    mv target $out
  '';

  linking = [
    "--dynamic-linker=${libc}/ld-linux-x86-64.so.2"
    "--disable-new-dtags"
    "-rpath=${libc}"
  ];
in
runCommand "web-parity" { } ''
  cp -a ${import ../source.nix [ ]} crate
  chmod u+w crate && cd crate
  cp -a ${dependencies} target
  chmod -R u+w target
  ${cargo "-C strip=symbols -C link-arg=-Wl,${builtins.concatStringsSep "," linking}"}
  mkdir -p $out/bin
  cp target/debug/parity $out/bin
''
// {
  inherit dependencies toolchain;
}
