use crate::model::report::Verdict;

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> anyhow::Result<Verdict> {
    anyhow::bail!("this command is not built yet")
}
