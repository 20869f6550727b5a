self.onconnect = ({ ports: [port] }) => {
  setTimeout(() => port.postMessage(`common ${Date.now()} ${Math.random()}`), 300);
};
