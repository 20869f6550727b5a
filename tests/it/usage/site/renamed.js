//# sourceURL=another-name.js
