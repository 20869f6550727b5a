const find = (id) => document.getElementById(id);
const note = (text) => (find("log").textContent += ` ${text}`);

for (const type of ["click", "dblclick", "contextmenu", "touchstart"]) {
  find("button").addEventListener(type, (event) => note(event.isTrusted ? type : "untrusted"));
}
find("ask").onclick = () => note(prompt("Name?"));
find("open").onclick = () => open("profile.html");
find("file").onchange = async ({ target }) => note(`${target.files[0].name} ${(await target.files[0].text()).trim()}`);
find("pane").onscroll = ({ target }) => (target.dataset.top = target.scrollTop);
document.onselectionchange = () => (find("words").dataset.selected = getSelection());
onresize = () => note(`${innerWidth} wide`);
