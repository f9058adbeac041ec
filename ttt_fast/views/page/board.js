// The board: a grid of buttons, of which one is in the tab order.
const $ = id => document.getElementById(id);
const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
const hasSmallCells = Math.max(data.rows, data.columns) > 8;

class Board {
  #buttons = [];
  #pointedAt = null;
  #shown = null;

  constructor(onPlay) {
    document.body.className = data.gravity ? "discs" : hasSmallCells ? "stones" : "tiles";
    document.body.style.cssText = `--rows: ${data.rows}; --columns: ${data.columns}`;
    this.#addNames();
    for (let row = 0; row < data.rows; row++) {
      const parent = add($("board"), "div");
      parent.setAttribute("role", "row");
      parent.style.setProperty("--row", row);
      for (let column = 0; column < data.columns; column++) this.#addCell(parent, row, column, onPlay);
    }
    this.#buttons[Math.floor(data.rows / 2) * data.columns + Math.floor(data.columns / 2)].tabIndex = 0;
  }

  #addNames() {
    $("board-area").classList.toggle("has-column-names", data.gravity || data.lettered);
    $("board-area").classList.toggle("has-row-names", data.lettered);
    for (const name of data.gravity || data.lettered ? data.names.slice(0, data.columns) : []) {
      add($("column-names"), "span", {textContent: data.lettered ? name[0] : name});
    }
    for (let row = 1; data.lettered && row <= data.rows; row++) add($("row-names"), "span", {textContent: row});
  }

  #addCell(parent, row, column, onPlay) {
    const cell = this.#buttons.length, button = add(parent, "button", {tabIndex: -1});
    this.#buttons.push(button);
    button.setAttribute("role", "gridcell");
    button.dataset.name = data.names[cell];
    add(button, "span");
    add(button, "span");
    button.onclick = () => { if (this.#target(cell) !== null) onPlay(this.#target(cell)); };
    button.onpointerenter = event => this.#point(event.pointerType === "mouse" ? cell : null);
    button.onpointerleave = button.onblur = () => this.#point(null);
    button.onfocus = () => {
      for (const each of this.#buttons) each.tabIndex = each === button ? 0 : -1;
      if (button.matches(":focus-visible")) this.#point(cell);
    };
    button.onkeydown = event => {
      const to = {
        ArrowLeft: column > 0 ? cell - 1 : cell,
        ArrowRight: column < data.columns - 1 ? cell + 1 : cell,
        ArrowUp: cell - data.columns,
        ArrowDown: cell + data.columns,
        Home: row * data.columns,
        End: (row + 1) * data.columns - 1,
      }[event.key];
      if (to === undefined || event.altKey) return;
      event.preventDefault();
      this.#buttons[to]?.focus();
    };
  }

  #target(cell) {
    return this.#shown.canPlay && cell !== null ? landing(this.#shown.position.marks, cell) : null;
  }

  #point(cell) {
    this.#pointedAt = cell;
    const {marks, turn} = this.#shown.position, target = this.#target(cell);
    this.#buttons.forEach((button, each) => {
      button.firstChild.className = each === target ? `piece ${turn} preview` : `piece ${marks[each].replace(".", "")}`;
    });
  }

  // `labels` has a {value, words, long, short} for some cells: `words` is read out, and one of the last two is shown.
  // `rings` has the cells of each of the RINGS that is shown.
  draw(position, canPlay, labels, rings) {
    this.#shown = {position, canPlay};
    this.#buttons.forEach((button, cell) => {
      const mark = position.marks[cell], label = labels[cell];
      const own = Object.keys(rings).filter(ring => rings[ring]?.includes(cell));
      const sign = own.map(ring => RINGS[ring].sign).find(Boolean) ?? "";
      const isShort = label?.short && (hasSmallCells || data.gravity);
      button.className = own.join(" ");
      button.lastChild.textContent = !label ? sign : isShort ? label.short : label.long;
      button.lastChild.className = label ? `label ${label.value ?? ""} ${isShort ? "" : "long"}` : sign ? "label sign" : "";
      const place = data.gravity ? `Column ${data.names[cell]}, height ${data.rows - Math.floor(cell / data.columns)}` : `Cell ${data.names[cell]}`;
      const words = [place, mark === "." ? "empty" : mark, label?.words, ...own.map(ring => RINGS[ring].words)];
      button.setAttribute("aria-label", words.filter(Boolean).join(", "));
      button.setAttribute("aria-disabled", this.#target(cell) === null);
    });
    this.#point(this.#pointedAt);
  }
}

const RINGS = {
  last: {words: "last move"},
  won: {words: "in the winning line"},
  lost: {words: "in the losing line"},
  blunder: {words: "blunder"},
  better: {words: "better move", sign: "\u2713"},
  best: {words: "best", sign: "\u2605"},
  suggested: {words: "suggested", sign: "?"},
};
