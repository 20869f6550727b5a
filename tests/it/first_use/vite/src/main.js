import "./style.css";

const routes = { "/app/": "Welcome", "/app/users/j.doe": "Profile of j.doe" };
const heading = document.createElement("h1");
heading.textContent = routes[location.pathname];
if (heading.textContent) document.querySelector("main").append(heading);
