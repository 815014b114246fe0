// Lays a text box over each live cell. The built code and output stay under it, for Reset and for printing.
const HINT = `Edit it here. The first Run loads Python, ${runtime.megabytes} MB.`;
const cells = [];
let queue = Promise.resolve();

class Cell {
  runs = 0; // under way, or waiting
  shownFor = null; // the inputs of the output on show, unless that is the built one

  constructor(root, index) {
    const code = root.querySelector(".cell_input pre");
    const name = `Cell ${index + 1}`;
    Object.assign(this, { root, index, built: code.textContent.replace(/\n$/, ""), key: `leveltwo ${location.pathname} ${index}` });
    this.box = element("textarea", { ariaLabel: `${name}, Python code`, wrap: "off", spellcheck: false });
    for (const help of ["autocapitalize", "autocorrect", "autocomplete"]) this.box.setAttribute(help, "off");
    this.status = element("span", { className: "live-status", role: "status" });
    this.stale = element("p", { className: "live-stale", hidden: true });
    this.output = element("div", { className: "live-output", hidden: true });
    const button = (text, onclick) => element("button", { type: "button", onclick }, text);
    this.stop = button("Stop", () => cells.some((cell) => cell.runs) && stopPython());
    this.undo = button("Undo", () => (this.edit(this.discarded), this.save(), this.box.focus()));
    this.undo.hidden = true;
    const buttons = [Object.assign(button("Run", () => this.enqueue()), { title: "Shift+Enter" }), this.stop, button("Reset", () => this.reset()), this.undo];
    const bar = element("div", { className: "live-bar", role: "group", ariaLabel: name }, ...buttons, element("b", {}, name), this.status);

    const editor = element("div", { className: "live-editor" });
    code.replaceWith(editor);
    editor.append(this.box, code);
    code.ariaHidden = true;
    root.querySelector(".cell_input").after(bar, this.stale, this.output);
    this.box.oninput = () => (this.edit(this.box.value), this.save());
    this.box.onkeydown = (event) => {
      if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.enqueue();
    };
    // The copy button copies the built code once its click reaches the body, so that copy is overruled.
    const copy = (event) => (event.clipboardData.setData("text/plain", this.box.value), event.preventDefault());
    editor.parentElement.onclick = ({ target }) => {
      if (target.closest(".copybtn")) addEventListener("copy", copy, { once: true, signal: AbortSignal.timeout(0) });
    };
    addEventListener("storage", ({ key, newValue }) => key === this.key && this.replace(newValue ?? this.built)); // from another tab
  }

  // What an output depends on: this cell's code, and that of the cells above.
  inputs(code = (cell) => cell.box.value) {
    return cells.slice(0, this.index + 1).map(code);
  }

  say(text) {
    this.status.textContent = text;
  }

  refresh() {
    const lines = this.box.value.split("\n");
    this.box.rows = lines.length;
    this.box.style.setProperty("--columns", lines.reduce((most, line) => Math.max(most, line.length), 0));
    const now = this.inputs();
    const changed = (this.shownFor ?? this.inputs((cell) => cell.built)).findLastIndex((code, i) => code !== now[i]);
    const hasOutput = this.shownFor ? this.output.hasChildNodes() : this.root.querySelector(":scope > .cell_output");
    this.stale.hidden = changed < 0 || !hasOutput;
    this.stale.textContent = `Out of date: ${changed === this.index ? "the code" : `cell ${changed + 1}`} has changed since this output. Run the cell.`;
    this.output.hidden = !this.shownFor;
    this.stop.ariaDisabled = !cells.some((cell) => cell.runs);
    this.root.classList.toggle("edited", this.box.value !== this.built);
  }

  edit(code) {
    if (this.box.value !== code) this.box.value = code;
    this.undo.hidden = true;
    for (const cell of cells.slice(this.index)) {
      cell.refresh();
      if (!cell.runs) cell.say("");
    }
  }

  save() {
    try {
      if (this.box.value === this.built) localStorage.removeItem(this.key);
      else localStorage.setItem(this.key, this.box.value);
    } catch {
      this.say("This browser will not keep your edit after a reload.");
    }
  }

  replace(code) {
    if (![this.built, code].includes(this.box.value)) this.discarded = this.box.value;
    this.edit(code);
    this.undo.hidden = this.discarded === undefined;
  }

  reset() {
    if (this.runs) stopPython();
    this.shownFor = null;
    this.replace(this.built);
    this.save();
  }

  show(kind, text) {
    const last = this.output.lastChild;
    if (kind === "text" && last?.className === "text") return last.append(text);
    const block = element(kind === "math" || kind === "notice" ? "div" : "pre", { className: kind }, text);
    this.output.append(block);
    if (kind === "math") MathJax.typesetPromise([block]).catch(() => {}); // it then stays as LaTeX
  }

  begin(inputs) {
    MathJax.typesetClear([this.output]);
    this.output.replaceChildren();
    this.shownFor = inputs.slice(0, this.index + 1);
    this.refresh();
  }

  async execute(inputs) {
    const [began, code] = [performance.now(), inputs[this.index]];
    this.begin(inputs);
    this.say("Running…");
    const outcome = await ask({ index: this.index, code }, (kind, text) => this.show(kind, text)).catch((error) => {
      this.show("notice", "The cell did not finish.");
      this.say(error.message);
      throw error;
    });
    const worked = outcome !== "failed";
    this.say(worked ? `Ran in ${((performance.now() - began) / 1000).toFixed(1)} s.` : "Failed.");
    if (outcome === "kept") python.ran[this.index] = code;
    return worked;
  }

  // A cell above runs again only if it, or one above it, has changed, or if the kernel could not keep its result.
  async run() {
    const inputs = this.inputs();
    if (!python.worker) await startPython((text) => this.say(text));
    for (const cell of cells) if (cell.status.textContent === HINT) cell.say("");
    python.ran.length = inputs.findIndex((code, i) => i === this.index || code !== python.ran[i]);
    for (const cell of cells.slice(python.ran.length, this.index)) {
      this.say(`Running cell ${cell.index + 1} first…`);
      if (await cell.execute(inputs)) continue;
      this.begin(inputs);
      this.show("error", `Cell ${cell.index + 1} failed, so this one did not run.\n\n${cell.output.lastChild.textContent}`);
      return this.say("Not run.");
    }
    await this.execute(inputs);
  }

  enqueue() {
    const { signal } = python.stop;
    if (this.runs > 1) return;
    this.runs++;
    for (const cell of cells) cell.refresh();
    this.say("Waiting for the run before this one…");
    queue = queue
      .then(() => (signal.throwIfAborted(), this.run()))
      .catch((error) => this.say(error.message))
      .then(() => (this.runs--, cells.forEach((cell) => cell.refresh())));
  }
}

// The boxes come once the formulas are set and the browser is idle, so that they do not delay the page.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  await new Promise((resolve) => (window.requestIdleCallback ?? setTimeout)(resolve));
  for (const root of document.querySelectorAll(".cell.live")) cells.push(new Cell(root, cells.length));
  for (const cell of cells) {
    cell.box.value = cell.built;
    try {
      cell.box.value = localStorage.getItem(cell.key) ?? cell.built;
    } catch {} // save() says so, when it matters
    cell.refresh();
    cell.say(HINT);
  }
});
