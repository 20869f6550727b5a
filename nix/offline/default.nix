# lib.mkParityOffline: parity built from pinned Debian packages, conda-forge's Rust and crates.
{
  engines ? [ "chromium" ],
  toolchains ? [ ],
  fonts ? [ ],
}:
let
  pins = import ./pins.nix;
  debian = import ./debian.nix pins.busybox;
  unwrapped = import ./binary.nix { inherit pins debian; };

  libraries = debian.libraries "";
  groups = [ "core" ] ++ engines;

  root = debian.unpack "parity-root" (pins.debs groups) ''
    ln -s mawk usr/bin/awk
    inside() { ${debian.enter "$out" "--bind"} "$@"; }
    inside python3 -m compileall -q -j 0 --invalidation-mode unchecked-hash /usr/lib/python3.11
    ${
      if builtins.elem "firefox" engines || builtins.elem "webkit" engines then
        ''
          inside ${libraries}/glib-2.0/glib-compile-schemas /usr/share/glib-2.0/schemas
          inside ${libraries}/gdk-pixbuf-2.0/gdk-pixbuf-query-loaders --update-cache
          inside update-mime-database /usr/share/mime
        ''
      else
        ""
    }
  '';

  firefox = debian.runCommand "parity-firefox" { } ''
    ${debian.unpackConda unwrapped.toolchain pins.firefox "."}
    mv bin/FirefoxApp $out
  '';

  needed =
    pins.debs (
      groups
      ++ [
        "build"
        "fonts"
      ]
    )
    ++ [ pins.busybox ]
    ++ (if builtins.elem "firefox" engines then [ pins.firefox ] else [ ])
    ++ pins.rust
    ++ pins.crates;
in
import ../runtime.nix {
  inherit
    engines
    root
    toolchains
    unwrapped
    ;
  inherit (debian) runCommand shell;
  fcCache = debian.load root "/usr/bin/fc-cache";

  tools = {
    shell = "/bin/bash";
    chromium = "/usr/lib/chromium/chromium-headless-shell";
    firefox = "${firefox}/firefox";
    webkit = {
      driver = "/usr/bin/WebKitWebDriver";
      library = "${libraries}/libwebkit2gtk-4.1.so.0";
      xvfb = "/usr/bin/Xvfb";
    };
    faketime = "${libraries}/faketime/libfaketime.so.1";
  };

  fonts = fonts ++ [ "${debian.unpack "parity-fonts" (pins.debs [ "fonts" ]) ""}/usr/share/fonts" ];
  path = [ "/usr/bin" ];

  launch =
    program:
    toString [
      (debian.enter root "--ro-bind")
      "--tmpfs /etc --ro-bind-try /etc/hosts /etc/hosts --ro-bind-try /etc/resolv.conf /etc/resolv.conf"
      ''--bind "$PWD" "$PWD" --bind "''${TMPDIR:-/tmp}" "''${TMPDIR:-/tmp}"''
      program
    ];

  helpers = {
    bwrap = debian.load root "/usr/bin/bwrap";
    git = debian.load root "/usr/bin/git";
  };
}
// {
  # For scripts/nix-offline-build: a line for each file to fetch, and a root that keeps them all.
  pinList = builtins.concatStringsSep "" (map (pin: "${pin.kind} ${pin.spec} ${pin.name} ${pin}\n") needed);
  pins = debian.runCommand "parity-pins" { inherit needed; } "echo $needed > $out";
}
