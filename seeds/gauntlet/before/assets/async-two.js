document.querySelector("#out").append("two ");
