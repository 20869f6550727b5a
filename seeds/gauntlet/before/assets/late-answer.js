setTimeout(async () => {
  const word = await (await fetch("one.txt")).text();
  postMessage(`Found ${word}`);
}, 2000);
