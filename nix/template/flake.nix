{
  inputs = {
    # Where your team keeps parity's repository, such as "git+https://git.example.com/parity".
    parity.url = "flake:parity";
    nixpkgs.follows = "parity/nixpkgs";
  };

  outputs =
    { nixpkgs, parity, ... }:
    {
      packages = nixpkgs.lib.genAttrs [ "x86_64-linux" "aarch64-linux" ] (
        system:
        let
          pkgs = nixpkgs.legacyPackages.${system};
        in
        {
          # nix run .#parity
          parity = parity.lib.mkParity {
            inherit pkgs;
            # What your build, server and seed commands run.
            toolchains = [ pkgs.nodejs ];
            # Fonts that your pages expect to be installed, beyond Noto and Liberation.
            fonts = [ ];
            # Any of "chromium", "firefox" and "webkit".
            engines = [ "chromium" ];
          };
        }
      );
    };
}
