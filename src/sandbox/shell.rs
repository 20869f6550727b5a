//! How every command of the config is handed to bash.

use camino::Utf8Path;

/// A script stops at its first failure, also in a pipe or a `$(…)`. Debian's `/bin/sh` can't do that.
pub const OPTIONS: [&str; 5] = ["-e", "-o", "pipefail", "-O", "inherit_errexit"];

const ENDED_BY_SIGPIPE: i32 = 141;

/// The program and arguments that run a script.
pub fn command<'a>(bash: &'a Utf8Path, script: &'a str) -> Vec<&'a str> {
    [&[bash.as_str()][..], &OPTIONS, &["-c", script]].concat()
}

/// An exit code, with its cause where the script prints none.
pub fn describe_code(code: i32) -> String {
    match code {
        ENDED_BY_SIGPIPE => format!(
            "code {code} (a pipe's reader, such as `head`, left before its writer had finished; if that is \
             meant, write `(writer || true) | reader`)"
        ),
        _ => format!("code {code}"),
    }
}
