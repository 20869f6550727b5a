use super::*;

#[test]
fn nothing_that_a_run_writes_holds_a_password() {
    const PASSWORD: &str = "hunter2 & co";
    let form = |heading| {
        page(&format!(
            "<h1>{heading}</h1><form><input id=secret name=secret type=password><input type=hidden name=copy></form>\
             <script>secret.oninput = () => secret.setAttribute('value', (secret.form.copy.value = secret.value));\
             secret.onchange = () => fetch('/login', {{ method: 'POST', body: new FormData(secret.form) }})</script>"
        ))
    };
    let config = format!(
        r##"[[scenario]]
        name = "login"
        steps = [
          {{ goto = "/" }}, {{ fill = "#secret", with = "{PASSWORD}" }}, {{ click = "h1" }}, {{ capture = "filled" }},
          {{ click = "#secret" }}, {{ press = "Enter" }}, {{ capture = "sent" }},
          {{ fill = "#secret", with = "{PASSWORD}" }}, {{ expect = "#secret", value = "hunter3" }},
        ]"##
    );
    let project = twins(&config, &[("index.html", &form("Old"))]);
    let run = compare(project.write("new/index.html", form("New")), &[]).exits(1);
    let markup = run.result("login", "dom")["evidence"]["candidate_dom"]["path"].as_str().unwrap();
    assert!(project.read(&format!(".parity/report/{markup}")).contains(r#"value="••••••••••••""#));
    assert!(!run.output.contains("hunter"), "{}", run.output);

    let written =
        [project.path(".parity"), project.beside("cache")].into_iter().flat_map(walkdir::WalkDir::new);
    let files: Vec<_> = written.flatten().filter(|entry| entry.file_type().is_file()).collect();
    assert!(files.len() > 10);
    for file in files {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains("hunter"),
            "{file:?}"
        );
    }
}
