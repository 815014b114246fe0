// Unpacks Pyodide and runs kernel.py in it, off the page's thread. Each request is answered with "done" or "crash".
const HOME = "https://pyodide.invalid/"; // a name for the packed files, which is never asked for
const LOCK = { info: { abi_version: "2026_0" }, packages: {} }; // with no package to fetch
const send = (kind, value) => postMessage({ kind, value });
let kernel;

async function start({ pieces, index }) {
  const packed = (await fetch(`data:;base64,${pieces.join("")}`)).body;
  const whole = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const sizes = JSON.parse(new TextDecoder().decode(whole.slice(0, index)));
  let end = index;
  const files = new Map(Object.entries(sizes).map(([name, size]) => [name, new Uint8Array(whole, (end += size) - size, size)]));
  const file = (name, type) => new Blob([files.get(name)], { type });
  const load = (name) => import(new FileReaderSync().readAsDataURL(file(name, "text/javascript")));
  self.fetch = async (address) => new Response(file(String(address).replace(HOME, ""), "application/wasm"));

  const fsInit = (FS) => files.forEach((bytes, path) => {
    if (!path.startsWith("/")) return;
    FS.mkdirTree(path.replace(/[^/]*$/, ""));
    FS.writeFile(path, bytes, { canOwn: true });
  });
  const { loadPyodide } = await load("pyodide.mjs");
  const createPyodideModule = (await load("pyodide.asm.mjs")).default;
  const pyodide = await loadPyodide({ indexURL: HOME, lockFileContents: LOCK, createPyodideModule, fsInit, env: { PYTHONPATH: "/modules" } });
  send("progress", "Importing SymPy…");
  pyodide.runPython("import gc; gc.disable(); import sympy; gc.freeze(); gc.enable()");
  kernel = pyodide.pyimport("kernel").Kernel(send);
  kernel.install();
}

// Pyodide only logs some failures to start, and would then never answer.
console.warn = (cause) => kernel || send("crash", String(cause));

onmessage = async ({ data }) => {
  try {
    send("done", kernel ? kernel.run(data.index, data.code) : await start(data));
  } catch (error) {
    send("crash", error.message);
  }
};
