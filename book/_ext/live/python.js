// The page's end of worker.js. Nothing is loaded until the first Run.
const folder = document.currentScript.src;
const pieces = new Map();
const python = { worker: null, ran: [], stop: new AbortController() }; // ran: the code of each cell whose result it keeps

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A busy worker reads no message, and a page from a folder cannot share memory with it. So it is ended.
// Nothing more is heard from it, though Chromium lets its thread spin for two more seconds.
function stopPython(cause = new Error("Stopped.")) {
  python.worker?.terminate();
  python.stop.abort(cause);
  Object.assign(python, { worker: null, ran: [], stop: new AbortController() });
}

function unlessStopped(begin) {
  const { signal } = python.stop;
  return new Promise((resolve, reject) => {
    signal.onabort = () => reject(signal.reason);
    begin(resolve);
  });
}

function ask(request, show) {
  const { worker } = python;
  const crash = (cause) => stopPython(new Error(`Python broke down, and starts afresh at the next Run. ${cause}`));
  return unlessStopped((resolve) => {
    worker.onerror = (event) => crash(event.message ?? "");
    worker.onmessage = ({ data: { kind, value } }) => {
      if (worker !== python.worker) return;
      if (kind === "done") resolve(value);
      else if (kind === "crash") crash(value);
      else show(kind, value);
    };
    worker.postMessage(request);
  });
}

// Gives nothing if the piece cannot be loaded. The next Run then tries again.
function loadPiece(name) {
  if (pieces.has(name)) return pieces.get(name);
  const script = element("script", { src: new URL(name, folder) });
  pieces.set(name, new Promise((resolve) => {
    script.onload = script.onerror = () => {
      if (!script.piece) pieces.delete(name);
      resolve(script.piece);
    };
  }));
  document.head.append(script);
  return pieces.get(name);
}

async function startPython(say) {
  const loaded = [];
  for (const piece of runtime.pieces.map(loadPiece)) {
    say(`Loading Python: ${loaded.length} of ${runtime.megabytes} MB…`); // a piece is 1 MB
    loaded.push(await unlessStopped((resolve) => piece.then(resolve)));
    if (!loaded.at(-1)) throw new Error("Python could not be loaded. Check the connection, or that the book's folder is whole.");
  }
  say(`Starting Python (${runtime.megabytes} MB)…`);
  python.worker = new Worker(`data:text/javascript,${encodeURIComponent(runtime.worker)}`, { type: "module" });
  await ask({ pieces: loaded, index: runtime.index }, (_, text) => say(text));
}
