# What the binary is built from, with any `extra` top-level names. An edit elsewhere rebuilds nothing.
extra:
let
  listed = extra ++ [
    "Cargo.lock"
    "Cargo.toml"
    "build.rs"
    "src"
    "templates"
  ];
in
builtins.path {
  name = "source";
  path = ../.;
  filter = path: _: dirOf path != toString ../. || builtins.elem (baseNameOf path) listed;
}
