import { get, pause } from "../lib/api.js";
import { html, useLoad, useState } from "../lib/ui.js";

const TYPING_PAUSE = 100;

/** Offers names from the checklist. Nothing is chosen for the user: a label may bear a name that the list lacks. */
export function NameInput({ onComplete, onInput, ...input }) {
  const [prefix, setPrefix] = useState("");
  const [active, setActive] = useState(-1);
  const found = useLoad(
    async (signal) => {
      if (prefix.length < 2) return [];
      await pause(TYPING_PAUSE);
      return (await get("v1/names", { prefix, limit: 8 }, signal)).names;
    },
    [prefix],
  );
  const names = found.data ?? [];

  function offer(text) {
    setPrefix(text.slice(0, 200));
    setActive(-1);
  }
  function choose(event, name) {
    event.preventDefault();
    offer("");
    onComplete(name);
  }
  function press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!names.length) return;
    if (event.key === "Enter" && names[active]) return choose(event, names[active]);
    if (step) setActive((now) => Math.max(-1, Math.min(names.length - 1, now + step)));
    else if (event.key === "Escape") offer("");
    else return;
    event.preventDefault();
  }
  function type(event) {
    onInput(event);
    offer(event.target.value);
  }
  return html`<div class="combobox">
    <input
      role="combobox"
      aria-autocomplete="list"
      aria-controls="names"
      aria-expanded=${names.length > 0}
      aria-activedescendant=${names[active] && `name-${active}`}
      onInput=${type}
      onKeyDown=${press}
      onBlur=${() => offer("")}
      ...${input}
    />
    <ul id="names" role="listbox" aria-label="Names in the checklist" hidden=${!names.length}>
      ${names.map(
        (name, index) =>
          html`<li
            id="name-${index}"
            role="option"
            aria-selected=${index === active}
            onMouseDown=${(event) => choose(event, name)}
          >
            <i>${name.scientificName}</i><span class="faint">${name.family}</span>
          </li>`,
      )}
    </ul>
  </div>`;
}
