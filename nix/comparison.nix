# lib.mkComparison: compares two builds inside Nix. The seed, each shard and the merge are
# derivations, so that remote builders and binary caches share the work.
#
# The result builds only if the verdict is `pass`. Its `report` builds for any verdict but `error`.
{
  parity,
  name ? "comparison",
  reference,
  candidate,
  # A folder with parity.toml and the files that it names. Without one, the builds are static sites.
  project ? null,
  shards ? 1,
  args ? [ ],
}:
let
  quote = word: "'${builtins.replaceStrings [ "'" ] [ "'\\''" ] "${word}"}'";

  step =
    suffix: command:
    parity.runCommand "${name}-${suffix}" { } ''
      export HOME=$PWD/home
      ${if project == null then "mkdir project" else "cp -R ${project} project && chmod -R u+w project"}
      cd project
      ${parity}/bin/parity ${command} || case $? in 1 | 3) ;; *) exit 1 ;; esac
    '';

  run = "run --base-build ${reference} --candidate-build ${candidate} ${toString (map quote args)}";

  seed = step "seed" "${run} --save-seed $out";

  parts = builtins.genList (
    index:
    let
      number = toString (index + 1);
    in
    step "shard-${number}" "${run} --seed ${seed} --shard ${number}/${toString shards} --out $out"
  ) shards;

  report = step "report" "merge ${toString parts} --out $out";
in
parity.runCommand name { } ''
  cat ${report}/report.md
  echo "The report is ${report}/index.html"
  grep -m 1 '"verdict"' ${report}/report.json | grep -q '"verdict": *"pass"'
  ln -s ${report} $out
''
// {
  inherit report seed;
  shards = parts;
}
