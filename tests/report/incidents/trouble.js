// usage: node trouble.js MODE LIVE_MIB SECONDS, as Trouble.java.
const [mode, liveMib, seconds] = process.argv.slice(2);
const block = () => new Array(512).fill(0.5);
const held = Array.from({ length: liveMib * 256 }, block);
let step = 0;
const timer = setInterval(() => {
  for (let i = 0; i < 256; i++) {
    globalThis.sink = block();
    if (mode === "hoard" && i % 2) held.push(globalThis.sink);
    if (mode === "queue") held[(step * 256 + i) % held.length] = globalThis.sink;
  }
  if (mode === "buffers") globalThis.sink = Buffer.allocUnsafe(4 << 20);
  if (mode === "explicit" && step % 40 === 39) globalThis.gc();
  if (++step === seconds * 50) clearInterval(timer);
}, 20);
