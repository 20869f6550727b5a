// Tells the page where this worker's script is from, and a random number.
const facts = [self.location.pathname, Math.random()];
self.onmessage = (event) => (event.source ?? self).postMessage(facts);
self.onconnect = ({ ports: [port] }) => port.postMessage(facts);
