{
  description = "Tells a web team, exactly, whether a change altered what people see or can do";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs =
    { self, nixpkgs }:
    let
      # The offline outputs must evaluate without nixpkgs, so nothing here uses its `lib`.
      eachSystem = outputs: {
        x86_64-linux = outputs "x86_64-linux" nixpkgs.legacyPackages.x86_64-linux;
        aarch64-linux = outputs "aarch64-linux" nixpkgs.legacyPackages.aarch64-linux;
      };
      engines = [
        "chromium"
        "firefox"
        "webkit"
      ];
      offline = {
        x86_64-linux.parity-offline = self.lib.mkParityOffline { };
        x86_64-linux.parity-offline-all-engines = self.lib.mkParityOffline { inherit engines; };
      };
    in
    {
      lib = {
        mkParity = import ./nix/nixpkgs.nix;
        mkParityOffline = import ./nix/offline;
        mkComparison = import ./nix/comparison.nix;
      };

      packages = eachSystem (
        system: pkgs:
        rec {
          default = parity;
          parity = self.lib.mkParity { inherit pkgs; };
          parity-all-engines = self.lib.mkParity { inherit pkgs engines; };
        }
        // offline.${system} or { }
      );

      apps = eachSystem (
        system: _: rec {
          default = parity;
          parity.type = "app";
          parity.program = "${self.packages.${system}.parity}/bin/parity";
        }
      );

      checks = eachSystem (
        system: pkgs:
        import ./nix/checks.nix {
          inherit pkgs;
          inherit (self.packages.${system}) parity;
        }
      );

      devShells = eachSystem (
        system: pkgs: {
          default = pkgs.mkShell {
            inputsFrom = [ self.packages.${system}.parity.unwrapped ];
            packages = [
              pkgs.clippy
              pkgs.rustfmt
            ];
            env.PARITY_RUNTIME = "${self.packages.${system}.parity.manifest}";
          };
        }
      );

      formatter = eachSystem (_: pkgs: pkgs.nixfmt-tree);

      templates.default = {
        path = ./nix/template;
        description = "parity with your project's toolchains, fonts and engines";
      };
    };
}
