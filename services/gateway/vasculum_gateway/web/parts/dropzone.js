import { html, useRef, useState } from "../lib/ui.js";
import { Icon } from "./icon.js";

export function FileButton({ onFiles, children, class: look, ...input }) {
  const chooser = useRef();
  function choose({ target }) {
    if (target.files.length) onFiles([...target.files]);
    target.value = "";
  }
  return html`<button type="button" class=${look} onClick=${() => chooser.current.click()}>${children}</button>
    <input type="file" hidden ref=${chooser} onChange=${choose} ...${input} />`;
}

export function Dropzone({ title, onFiles, multiple = false, children }) {
  const [over, setOver] = useState(false);
  function hover(event) {
    event.preventDefault();
    setOver(event.type === "dragover");
  }
  async function drop(event) {
    hover(event);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const files = await Promise.all(
      items.map((item) => (item.webkitGetAsEntry() ? filesOf(item.webkitGetAsEntry()) : item.getAsFile())),
    );
    if (files.flat().length) onFiles(files.flat());
  }
  return html`<div class="dropzone ${over ? "over" : ""}" onDragOver=${hover} onDragLeave=${hover} onDrop=${drop}>
    <${Icon} name="upload" />
    <h2>${title}</h2>
    ${children}
    <${FileButton} class="primary" multiple=${multiple} onFiles=${onFiles}
      >${multiple ? "Choose files" : "Choose a file"}<//
    >
    ${multiple && html`<${FileButton} webkitdirectory onFiles=${(files) => onFiles(files.filter(isVisible))}>Choose a folder<//>`}
  </div>`;
}

const isVisible = (file) => !file.webkitRelativePath.includes("/.");

/** A dropped folder gives all the files below it. */
async function filesOf(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [Object.assign(file, { pathInFolder: entry.fullPath.slice(1) })];
  }
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    files.push(...(await Promise.all(entries.map(filesOf))).flat());
  }
}
