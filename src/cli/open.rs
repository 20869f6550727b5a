//! `parity open`

use std::{
    env,
    io::Write,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use url::Url;

use crate::{model::report::Verdict, report, store::Store};

/// A browser that is still running after this long has started well, and is left to run.
const START_UP: Duration = Duration::from_secs(2);

/// Open the last report in a browser
#[derive(clap::Args)]
#[command(after_help = "It starts $BROWSER, or else xdg-open, and prints the report's address.")]
pub struct Args {
    /// The report's folder [default: that of the last run here]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn execute(args: Args) -> Result<Verdict> {
    let index = last_report(args.out)?.join(report::INDEX);
    let index = index
        .canonicalize()
        .with_context(|| format!("there is no report at {index:?}: run `parity` first"))?;
    let address = Url::from_file_path(&index).expect("a canonical path is absolute");
    let _ = writeln!(anstream::stdout(), "{address}");
    if !start_browser(&index) {
        let _ = writeln!(
            anstream::stderr(),
            "No browser could be started. Open that address yourself, or set BROWSER."
        );
    }
    Ok(Verdict::Pass)
}

/// The folder that `--out` names, or else that of the last run.
pub(super) fn last_report(out: Option<PathBuf>) -> Result<PathBuf> {
    out.map_or_else(|| report::last(Store::open().ok().as_ref().map(Store::root)), Ok)
}

fn start_browser(page: &Path) -> bool {
    let browser = env::var("BROWSER").ok().filter(|command| !command.is_empty());
    // BROWSER is a command line, so it needs a shell. The path stays an argument.
    let script = format!("exec {} \"$1\"", browser.as_deref().unwrap_or("xdg-open"));
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &script, "sh"]).arg(page).process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let (ended, end) = mpsc::channel();
    thread::spawn(move || ended.send(command.status().is_ok_and(|status| status.success())));
    end.recv_timeout(START_UP).unwrap_or(true)
}
