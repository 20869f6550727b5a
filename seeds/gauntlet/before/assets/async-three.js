document.querySelector("#out").append("three ");
