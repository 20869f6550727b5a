# Builds with busybox alone, unpacks Debian's packages, and starts their programs.
busybox: rec {
  shell = "${busybox}/sh";

  runCommand =
    name: env: script:
    derivation (
      env
      // {
        inherit name script;
        system = "x86_64-linux";
        builder = shell;
        passAsFile = env.passAsFile or [ ] ++ [ "script" ];
        args = [
          "-euc"
          ''
            set -o pipefail
            ${busybox}/busybox mkdir .applets
            ${busybox}/busybox --install -s .applets
            export PATH=$PWD/.applets
            . $scriptPath
          ''
        ];
      }
    );

  # A tree with everything under /usr. No package's own scripts run: `finish` does what is needed.
  unpack =
    name: debs: finish:
    runCommand name { inherit debs; } ''
      mkdir -p $out/usr $out/etc
      echo $debs | xargs -n 1 -P "$(nproc)" ${shell} -c 'dpkg-deb -x "$0" $out'
      cd $out
      for folder in bin sbin lib lib64; do
        mkdir -p $folder usr/$folder
        cp -a $folder/. usr/$folder
        rm -r $folder
        ln -s usr/$folder $folder
      done
      rm -rf usr/share/doc usr/share/man usr/share/info
      ${finish}
    '';

  libraries = root: "${root}/usr/lib/x86_64-linux-gnu";

  # Starts a program with its tree's libraries, in the caller's file system.
  load = root: program: "${libraries root}/ld-linux-x86-64.so.2 --library-path ${libraries root} ${root}${program}";

  # Unpacks a conda package into a folder, with the unzip and zstd of a tree.
  unpackConda = root: package: folder: ''
    ${load root "/usr/bin/unzip"} -p ${package} 'pkg-*' |
        ${load root "/usr/bin/zstd"} -dc | tar -x -C ${folder}'';

  # Starts the command that follows with the tree as its system. `bind` is how to mount /usr.
  enter =
    root: bind:
    toString [
      (load root "/usr/bin/bwrap")
      "--die-with-parent ${bind} ${root}/usr /usr --ro-bind ${root}/etc /etc"
      (map (folder: "--symlink usr/${folder} /${folder}") [
        "bin"
        "sbin"
        "lib"
        "lib64"
      ])
      "--ro-bind /nix/store /nix/store --bind /proc /proc --dev-bind /dev /dev --bind /tmp /tmp"
      "--setenv PATH /usr/bin"
    ];
}
