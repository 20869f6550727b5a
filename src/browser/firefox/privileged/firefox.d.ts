// What Firefox gives to its own scripts, and to a worker's debugger.
declare const Services: any, ChromeUtils: any, Cc: any, Ci: any, Cr: any, PathUtils: any;
declare const Debugger: any, global: any, setConsoleEventHandler: any;
interface Uint8Array { toBase64(): string }
