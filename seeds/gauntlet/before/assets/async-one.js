document.querySelector("#out").append("one ");
