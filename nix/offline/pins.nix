# The pinned files. Nix can't download them: scripts/nix-offline adds them to the store, where a
# fixed-output derivation with the same name and hash finds itself already built.
let
  inherit (builtins)
    attrValues
    filter
    fromTOML
    mapAttrs
    readFile
    ;

  lock = fromTOML (readFile ./lock.toml);

  # `kind` and `spec` tell the script which client to ask, and for what.
  pin =
    kind: spec: name: sha256:
    derivation {
      inherit name;
      system = "x86_64-linux";
      builder = "/run scripts/nix-offline to fetch this file";
      outputHash = sha256;
      outputHashAlgo = "sha256";
      outputHashMode = if kind == "busybox" then "recursive" else "flat";
    }
    // {
      inherit kind spec sha256;
    };

  debian = mapAttrs (name: deb: deb // { inherit name; }) lock.debian;

  conda = mapAttrs (
    name: it:
    pin "conda" "${name}=${it.version}=${it.build}" "${name}-${it.version}-${it.build}.conda" it.sha256
  ) lock.conda;
in
assert lock.version == 1;
{
  # The Debian packages that are in any of these groups.
  debs =
    groups:
    map (deb: pin "debian" "${deb.name}=${deb.version}" "${deb.name}.deb" deb.sha256) (
      filter (deb: builtins.any (group: builtins.elem group deb.groups) groups) (attrValues debian)
    );

  # Unpacked by the script, since without it nothing here can unpack anything.
  busybox = pin "busybox" "busybox-static=${debian.busybox-static.version}" "busybox" lock.busybox;

  inherit (conda) firefox;
  rust = [
    conda.rust
    conda.rust-std-x86_64-unknown-linux-gnu
  ];

  crates = map (crate: pin "crate" crate.name "${crate.name}-${crate.version}.crate" crate.checksum) (
    filter (crate: crate ? checksum) (fromTOML (readFile ../../Cargo.lock)).package
  );
}
