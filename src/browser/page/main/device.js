// What `navigator` says of the machine and its network. The sandbox has none, and an app that thinks it is offline may never load its data.
/* global scope, listen, wrapAccessor */
/* exported describeDevice, fillScreen */

const MACHINE = { onLine: true, hardwareConcurrency: 4, deviceMemory: 8 };
const CONNECTION = { effectiveType: "4g", downlink: 10, rtt: 50 };

function describeDevice() {
  for (const [name, value] of Object.entries(MACHINE)) wrapAccessor((scope.Navigator ?? scope.WorkerNavigator)?.prototype, name, "get", () => value);
  for (const [name, value] of Object.entries(CONNECTION)) wrapAccessor(scope.NetworkInformation?.prototype, name, "get", () => value);
  listen(scope, "online offline", (event) => event.isTrusted && event.stopImmediatePropagation());
}

/** For an engine whose real window is smaller than the screen and the viewport that it emulates. */
function fillScreen() {
  wrapAccessor(scope, "outerWidth", "get", () => screen.width);
  wrapAccessor(scope, "outerHeight", "get", () => screen.height);
}
