use super::*;

#[test]
fn a_side_that_differs_from_itself_is_unstable_named_and_never_cached() {
    let noisy = page("<p id=token>{random}</p><input type=hidden value=same>");
    let project = twins(SERVE, &[("server.py", SERVER), ("page.html", &page("steady"))]);
    project.write("new/page.html", noisy);
    let run = compare(&project, &[]).exits(3);
    assert_eq!(run.with_status("unstable"), ["//small/page/dom", "//small/page/pixels"]);
    for (layer, element) in [("pixels", "#token"), ("dom", "text ")] {
        let reason = reason(&run, "/", layer);
        for part in ["the candidate differs from itself", element, "freeze_clock", "rewrite"] {
            assert!(reason.contains(part), "{reason}");
        }
    }
    assert_eq!(captures(&compare(&project, &[]).exits(3))[..2], [1, 1]);

    // With the same inputs it passes as it does on a cold store, whatever the cache knows.
    project.write("old/page.html", project.read("new/page.html"));
    assert_eq!(captures(&compare(&project, &[]).exits(0)), [1, 1, 0]);
    assert_eq!(compare(&project, &["--no-cache"]).says("differs from itself").code, Some(0));
}

#[test]
fn verify_finds_noise_that_means_something_and_the_rule_that_it_names_cures_it() {
    let noisy = page("<p id={random}>form</p><form><input type=hidden value={random}></form>");
    let project = twins(SERVE, &[("server.py", SERVER), ("page.html", &noisy)]);
    let verify = || project.parity(&["verify", "--runs", "3", "--candidate-build", "new"]);
    let run = verify().exits(3);
    assert_eq!(run.with_status("unstable"), ["//small/page/dom"]);
    assert!(reason(&run, "/", "dom").contains("[[rule]] ignore_attribute = \"value\""));

    project.write("parity.toml", project.read("parity.toml") + "[[rule]]\nignore_attribute = \"value\"");
    assert_eq!(captures(&verify().exits(0)), [3, 0, 0]);
}

#[test]
fn verify_says_when_the_build_or_the_seed_does_not_repeat() {
    let project = Project::new();
    let config = |build: &str, seed: &str| {
        format!(
            "{SERVE}[build]\ncommand = '{build} > stamp'\n[seed]\ncommand = '{seed} > $PARITY_DATA/salt'\n{SMALL}"
        )
    };
    project.write("server.py", SERVER).write("page.html", page("a"));
    let verify = |config| project.write("parity.toml", config).parity(&["verify", "--runs", "2"]).exits(0);
    let random = "head -c 16 /dev/urandom";
    verify(config(random, random))
        .says("the build does not repeat: stamp")
        .says("the seed does not repeat: salt");
    assert_eq!(verify(config("echo", "echo")).report["warnings"], serde_json::json!([]));
}

#[test]
fn a_step_that_fails_only_now_and_then_is_unstable() {
    // With no sandbox, the server can count its starts in a file outside its folders.
    let project = twins("", &[("server.py", SERVER), ("page.html", &page("<p>{data}"))]);
    let starts = project.beside("starts").display().to_string();
    let config = |word: &str| {
        format!(
            "[serve]\ncommand = '''\n\
             if [ -e candidate ]; then echo >> {starts}; wc -l < {starts} > $PARITY_DATA/data; fi\n\
             python3 server.py'''\n\
             [[scenario]]\nname = 'count'\nsteps = [{{ goto = '/' }}, {{ expect = 'p', text = '{word}' }}]\n{SMALL}"
        )
    };
    let run = |word| {
        compare(project.write("new/candidate", "").write("parity.toml", config(word)), &["--no-sandbox"])
    };
    assert_eq!(run("2").exits(3).result("count", "behaviour")["status"], "unstable");
    assert_eq!(run("never").exits(1).report["work"]["confirmations"], 1);
}
