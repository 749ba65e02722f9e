// Resources as a tree: groups, what lies in them, and the children of those.

import { h } from "./dom.js";
import { counted, kindName, search } from "./format.js";
import { List } from "./list.js";
import { searchBox } from "./widgets.js";

const MOST_UNFOLDED = 300;
const INDENT = 14;
const BY_NAME = new Intl.Collator("en", { numeric: true });

export class Tree {
  #nodes = [];
  #opened = new Map();
  #filter = searchBox("Filter resources", () => this.#arrange());
  #count = h("span.count");
  #list;

  constructor(choose) {
    this.#list = new List({
      label: "Resources",
      role: "tree",
      key: ({ node }) => node.key,
      draw: drawLine,
      choose: (line, event) => (event.target.matches(".twist") ? this.#open(line, !line.open) : choose(line.node)),
      press: (line, key) => this.#press(line, key),
    });
    this.element = h(".tree.card", h(".toolbar", this.#filter, this.#count), this.#list.element);
  }

  show(nodes) {
    this.#nodes = nodes;
    this.#arrange();
  }

  reveal(node) {
    for (let above = node.parent; above; above = above.parent) this.#opened.set(above.key, true);
    this.#arrange();
    this.#list.reveal(node.key);
  }

  #arrange() {
    const found = this.#filter.value.trim() ? this.#matching() : undefined;
    const lines = [];
    const add = (nodes, depth) => {
      const kept = found ? nodes.filter((node) => found.paths.has(node)) : nodes;
      for (const node of kept.sort(
        (one, other) => BY_NAME.compare(one.type, other.type) || BY_NAME.compare(one.name, other.name),
      )) {
        const byDefault = this.#nodes.length <= MOST_UNFOLDED && (depth === 0 || this.#nodes.length < 30);
        const open = node.children.length ? Boolean(found) || (this.#opened.get(node.key) ?? byDefault) : undefined;
        lines.push({ node, depth, open });
        if (open) add(node.children, depth + 1);
      }
    };
    add(
      this.#nodes.filter((node) => !node.parent),
      0,
    );
    this.#count.textContent = found ? `${found.count || "None"} found` : counted(this.#nodes.length, "resource");
    this.#list.show(lines);
  }

  /** How many match, and those with everything above them. */
  #matching() {
    const matches = search(this.#filter.value);
    const found = this.#nodes.filter(({ name, type, note }) => matches(`${name} ${type} ${note}`));
    const paths = new Set();
    for (const node of found) for (let at = node; at; at = at.parent) paths.add(at);
    return { count: found.length, paths };
  }

  #open({ node }, open) {
    this.#opened.set(node.key, open);
    this.#arrange();
  }

  #press(line, key) {
    if (key === "ArrowRight") this.#open(line, true);
    else if (key !== "ArrowLeft") return false;
    else if (line.open) this.#open(line, false);
    else if (line.node.parent) this.#list.reveal(line.node.parent.key);
    return true;
  }
}

function drawLine({ node, depth, open }) {
  const attributes = {
    "aria-level": depth + 1,
    "aria-expanded": open?.toString(),
    style: { paddingLeft: `${depth * INDENT}px` },
  };
  const state = node.state !== "Succeeded" && h("span.state", node.state);
  const label = h(
    ".label",
    { title: node.id },
    h("span.twist"),
    h("span.name", node.name),
    state,
    h("span.kind", kindName(node.type)),
  );
  return h("div", attributes, label);
}
