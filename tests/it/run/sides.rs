use super::*;

#[test]
fn each_side_builds_by_its_own_config() {
    let project = Project::new();
    let config = |folder| {
        format!("[build]\ncommand = 'mkdir {folder}; cp page {folder}/a.html'\noutput = '{folder}'\n{SMALL}")
    };
    project.write("page", page("a")).write("parity.toml", config("dist")).commit();
    project.write("parity.toml", config("public"));
    let run = project.parity(&[]).exits(0);
    assert_eq!(run.report["work"]["builds_run"], 2);
    assert_eq!(run.report["same_source"], false);

    project.write("page", page("b"));
    let run = project.parity(&["--explain"]).exits(1).says("built the candidate: source changed");
    assert_eq!(run.report["work"]["builds_cached"], 1);
    let run = project.parity(&["--candidate", "main"]).exits(0);
    assert_eq!(run.report["same_source"], true);
}

#[test]
fn what_the_candidate_stops_checking_fails_until_it_is_accepted() {
    let project = Project::new();
    project.write("a.html", page("a")).write("b.html", page("b"));
    let wide = "[profiles.wide]\nviewport = [400, 200]";
    project.write("parity.toml", format!("pages = ['/a.html', '/b.html']\n{SMALL}{wide}")).commit();
    project.write("parity.toml", format!("pages = ['/a.html']\n{SMALL}[[rule]]\nmask = 'nav'"));

    let run = project.parity(&[]).exits(1);
    let removed = run.with_status("fail").into_iter().filter(|name| name.ends_with("pixels"));
    let expected = ["/a.html/wide/page/pixels", "/b.html/small/page/pixels", "/b.html/wide/page/pixels"];
    assert_eq!(Vec::from_iter(removed), expected);
    assert!(run.report["config_changes"].to_string().contains("nav"));

    project.parity(&["accept"]).exits(0);
    assert_eq!(project.parity(&[]).exits(0).with_status("accepted").len(), 9);
}

#[test]
fn a_server_starts_in_its_own_source_beside_its_build() {
    let project = Project::new();
    let build = "[build]\ncommand = 'mkdir dist; cp page.html dist'\noutput = 'dist'\n";
    let serve = "[serve]\ncommand = 'test -f dist/page.html && exec python3 server.py'\n";
    project.write("parity.toml", format!("pages = ['/']\n{build}{serve}{SMALL}"));
    project.write("server.py", SERVER).write("page.html", page("old")).commit();
    project.parity(&[]).exits(0);

    // The build's output stays the same.
    project.replace("server.py", "    page = page.", "    page = page.replace('old', 'new').");
    assert_eq!(project.parity(&[]).exits(1).with_status("fail").len(), 2);

    project.write("server.py", "raise SystemExit('no database')");
    project.parity(&[]).exits(2).says("the candidate").says("no database");
}
