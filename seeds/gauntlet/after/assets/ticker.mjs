let ticks = 0;
setInterval(() => postMessage(`tock ${++ticks} at ${performance.now()}`), 130);
