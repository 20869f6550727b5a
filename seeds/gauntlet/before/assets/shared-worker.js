self.onconnect = ({ ports: [port] }) => {
  setTimeout(() => port.postMessage(`shared ${Date.now()} ${Math.random()}`), 300);
};
