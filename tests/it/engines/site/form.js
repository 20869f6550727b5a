const byId = (id) => document.getElementById(id);
const note = (text) => (byId("log").textContent += ` ${text}`);

for (const type of ["click", "dblclick", "contextmenu", "touchstart"]) {
  byId("button").addEventListener(type, (event) => note(event.isTrusted ? type : "untrusted"));
}
byId("ask").onclick = () => note(prompt("Name?"));
byId("open").onclick = () => open("profile.html");
byId("file").onchange = async ({ target }) => note(`${target.files[0].name} ${(await target.files[0].text()).trim()}`);
byId("pane").onscroll = ({ target }) => (target.dataset.top = target.scrollTop);
document.onselectionchange = () => (byId("words").dataset.selected = getSelection());
onresize = () => note(`${innerWidth} wide`);
