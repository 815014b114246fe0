// Makes the download button save the notebook. From a folder, a browser only displays a linked file, and lets
// a page read nothing but scripts. So the build writes each notebook as a call of saveNotebook too.
"use strict";

document.addEventListener("click", (event) => {
  const button = event.target.closest?.("a.btn-download-source-button[href$='.ipynb']");
  if (!button) return;
  button.download = button.pathname.split("/").pop();
  if (location.protocol === "file:") {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${button.href}.js` }));
  }
});

async function saveNotebook(name, packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const notebook = new Response(unpacked, { headers: { "Content-Type": "application/x-ipynb+json" } });
  const href = URL.createObjectURL(await notebook.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
