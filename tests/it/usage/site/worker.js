importScripts("shared.js");
postMessage(String(new Function("/*".padEnd(300) + "*/")));
