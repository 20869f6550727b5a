setTimeout(async () => {
  const word = await (await fetch("one.txt")).text();
  postMessage(`Lost ${word}`);
}, 2000);
