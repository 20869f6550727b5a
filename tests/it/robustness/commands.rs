//! A command of the config stops at its first failure.

use super::site;

const SERVER: &str = "python3 -m http.server --bind 127.0.0.1 $PORT";

#[test]
fn a_build_stops_at_a_failure_in_any_line_pipe_or_substitution() {
    for key in ["prepare", "command"] {
        for failing in ["(exit 7)", "(exit 7) | cat", "made=$( (exit 7); echo half)"] {
            let project = site(&format!("[build]\n{key} = '''\ntrue\n{failing}\ntrue'''"));
            project.commit().parity(&[]).exits(2).says("exited with code 7");
        }
    }
}

#[test]
fn a_reader_that_leaves_a_pipe_early_is_explained_and_the_advice_works() {
    let project = site("[build]\ncommand = 'yes | head -1'");
    project.commit().parity(&[]).exits(2).says("(writer || true) | reader");
    project.replace("parity.toml", "yes", "(yes || true)").commit();
    project.parity(&["run", "--save-seed", "../seed"]).exits(0);
}

#[test]
fn a_server_and_a_seed_stop_at_their_first_failure() {
    let server = site(&format!("[serve]\ncommand = '''\n(exit 7) | cat\n{SERVER}'''"));
    server.commit().parity(&[]).exits(2).says("the app ended with exit code 7");
    let seed = site(&format!("[serve]\ncommand = '{SERVER}'\n[seed]\ncommand = '(exit 7) | cat; true'"));
    seed.commit().parity(&[]).exits(2).says("the seed ended with exit code 7");
}

#[test]
fn a_helper_stops_at_its_first_failure() {
    let steps = "[{ goto = '/healthy.html' }, { run = '(exit 7) | cat; true' }, { expect = 'h1' }]";
    let project = site(&format!("[[scenario]]\nname = 'helped'\nsteps = {steps}"));
    project.commit().parity(&["--only", "helped"]).exits(1).says("exit code 7");
}
