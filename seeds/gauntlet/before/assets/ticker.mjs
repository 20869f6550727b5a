let ticks = 0;
setInterval(() => postMessage(`tick ${++ticks} at ${performance.now()}`), 130);
