document.querySelector("#field").value = "tulip";
