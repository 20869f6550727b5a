//! Every kind of input reaches the page, and is trusted.

use super::{against_itself, site};

/// Writes each trusted event that an element lists in `data-on` to the log.
const LOG: &str = r#"<pre id=log>log:</pre><script>
const note = (text) => log.append(` ${text};`);
for (const element of document.querySelectorAll("[data-on]"))
  for (const type of element.dataset.on.split(" "))
    element.addEventListener(type, (event) => event.isTrusted && note(`${type} ${element.id}`));
</script>"#;

#[test]
fn the_mouse_does_all_that_a_person_s_does() {
    let page = format!(
        r#"<button id=b data-on="dblclick contextmenu">Press <b>me</b></button>
        <p id=words>The quick <em>brown fox</em> jumps</p>
        <div id=card draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'ace')">Card</div>
        <div id=pile style="height:60px" ondragover="return false"
             ondrop="note('dropped ' + event.dataTransfer.getData('text/plain')); return false">Pile</div>
        <input id=slider type=range value=50>
        <select id=size data-on=change><option>Small<option disabled>Odd<option>Medium<option value=l>Large</select>
        <select id=many size=3><option>One<option>Two<option>Three</select>
        <div id=pane style="height:50px;overflow:auto" onscroll="note(this.scrollTop)"><p style="height:900px">Tall</div>
        <div id=host></div>
        <iframe sandbox=allow-scripts style="margin-top:1500px;border:9px solid;padding:7px"
                srcdoc="<button onclick='this.textContent=event.isTrusted'>Framed</button>"></iframe>
        {LOG}<script>
        document.onmouseup = () => getSelection().isCollapsed || note(`[${{getSelection()}}]`);
        const root = host.attachShadow({{ mode: "closed" }});
        root.innerHTML = '<button aria-label="Hidden away">x</button>';
        root.firstChild.onclick = () => note("shadow");
        </script>"#
    );
    let config = r##"
        [[scenario]]
        name = "mouse"
        steps = [
          { goto = "/" },
          { select_text = "quick brown", within = "#words" }, { expect = "#log", contains = "[quick brown]" },
          { double_click = { role = "button", name = "Press me" } }, { right_click = "#b" },
          { expect = "#log", contains = ["dblclick b", "contextmenu b"] },
          { drag = "#card", to = "#pile" }, { expect = "#log", contains = "dropped ace" },
          { drag = "#slider", by = [200, 0] }, { expect = "#slider", value = "100" },
          { choose = "Large", within = "#size" }, { expect = "#size", value = "l" },
          { expect = "#log", contains = "change size", lacks = "change size; change size" },
          { choose = "Three", within = "#many" }, { expect = "#many", value = "Three" },
          { wheel = [0, 120], over = "#pane" }, { expect = "#log", contains = " 120;" },
          { click = { role = "button", name = "Hidden away" } }, { expect = "#log", contains = "shadow" },
          { expect = "#host button", count = 1 },
          { click = { text = "Framed" } }, { expect = { role = "button", name = "true" } },
        ]"##;
    against_itself(&site(&[("index.html", &page)], config)).exits(0);
}

#[test]
fn keys_files_the_clipboard_and_dialogs_reach_the_page() {
    let page = format!(
        r#"<label>Name <input id=field value=old data-on=paste></label>
        <input id=file type=file hidden onchange="this.files[0].text().then((text) => note(this.files[0].name + text))">
        <button id=ask onclick="note(prompt('Who?')); note(confirm('Sure?'))">Ask</button>
        <a href=next.html>Next</a> <a href=next.html target=_blank>Beside</a>{LOG}
        <script>onresize = () => note(innerWidth); sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1;
        note(`load ${{sessionStorage.loads}}`)</script>"#
    );
    let config = r##"
        [[scenario]]
        name = "keys"
        steps = [
          { goto = "/" },
          { fill = { role = "textbox", name = "Name" }, with = "Zoë & 漢 😀" }, { press = "Backspace" },
          { press = "Shift+a" }, { paste = "-pasted" }, { expect = "#field", value = "Zoë & 漢 A-pasted" },
          { upload = ["notes.txt"], within = "#file" },
          { dialog = "accept", text = "Ada" }, { click = "#ask" }, { resize = [700, 500] },
          { expect = "#log", contains = ["paste field", "notes.txt=kept", "Ada; false", "700"] },
          { reload = true }, { expect = "#log", contains = "load 2" },
          { click = { text = "Next" } }, { expect_url = "/next.html" }, { expect = "h1", text = "Arrived" },
          { back = true }, { expect = "#log", contains = "load 3" },
          { click = { text = "Beside" } }, { window = "popup" }, { expect = "h1", text = "Arrived" },
        ]"##;
    let next =
        "<h1></h1><script>setTimeout(() => document.querySelector('h1').append('Arrived'), 3000)</script>";
    let project = site(&[("index.html", &page), ("next.html", next)], config);
    project.write("notes.txt", "=kept").write("site/notes.txt", "=kept");
    against_itself(&project).exits(0);
}

#[test]
fn a_profile_is_what_the_page_sees_and_a_phone_taps() {
    let page = format!(
        r#"<meta name=viewport content="width=device-width"><button id=b data-on="touchstart click">Tap</button>
        <div id=strip data-on=touchmove style="height:99px;touch-action:none">Swipe</div>{LOG}<script>
        const has = (query) => matchMedia(query).matches;
        note([innerWidth, devicePixelRatio, has("(pointer: coarse)"), has("(hover: hover)"),
          has("(prefers-color-scheme: dark)"), has("(prefers-reduced-motion)"), navigator.language, (1234.5).toLocaleString(),
          new Date().getHours(), /Android/.test(navigator.userAgent), document.cookie, localStorage.theme].join(" "));
        document.cookie = `kept=1; expires=${{new Date(Date.now() + 60000).toUTCString()}}`;
        note(document.cookie.includes("kept"));
        </script>"#
    );
    let config = r##"
        [profiles.phone]
        device = "Pixel 7"
        scheme = "dark"
        locale = "de-DE"
        timezone = "Asia/Tokyo"
        cookies = { seen = "yes" }
        local_storage = { theme = "night" }
        [[scenario]]
        name = "phone"
        steps = [
          { goto = "/" }, { expect = "#log", contains = "412 2.625 true false true true de-DE 1.234,5 21 true seen=yes night; true" },
          { click = "#b" }, { expect = "#log", contains = "touchstart b; click b" }, { capture = "tapped" },
          { drag = "#strip", by = [90, 0] }, { expect = "#log", contains = "touchmove strip" },
        ]"##;
    site(&[("index.html", &page)], config)
        .parity(&["verify", "--runs", "3", "--candidate-build", "site"])
        .exits(0);
}
