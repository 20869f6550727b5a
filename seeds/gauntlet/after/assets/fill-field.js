document.querySelector("#field").value = "daisy";
