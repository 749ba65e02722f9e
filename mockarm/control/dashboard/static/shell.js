// The frame of the dashboard and of a report: tabs, the theme, and the drawer that shows one thing in full.

import { fill, h, svg } from "./dom.js";
import { button } from "./widgets.js";

const THEME = "mockarm-theme";

export class Shell {
  /** In the bar, after the tabs. */
  status = h(".status");
  /** Between the bar and the view. */
  banner = h(".banner");
  onclose = () => {};
  onswitch = () => {};
  #views = [];
  #view;
  #tabs = h(".tabs", { role: "tablist", "aria-label": "Views", onkeydown: (event) => this.#step(event) });
  #panel = h(".panel", { role: "tabpanel" });
  #drawer = h("aside.drawer", { hidden: true, tabindex: -1, "aria-label": "Details" });
  #opener;
  #updated = Promise.resolve();

  constructor() {
    const bars = svg("path", { d: "M4 4.5h5M6 8h6M4 11.5h3" });
    const logo = svg(
      "svg",
      { viewBox: "0 0 16 16", "aria-hidden": "true" },
      svg("rect", { width: 16, height: 16, rx: 4 }),
      bars,
    );
    const bar = h("header.bar", h(".brand", logo, "mockarm"), this.#tabs, this.status, themeButton());
    document.body.append(bar, h(".stage", h("main", this.banner, this.#panel), this.#drawer));
    addEventListener("hashchange", () => this.#switch());
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** A view has a `title`, an `element` and `update()`. The address may name the one to show; else it is the first. */
  setViews(views) {
    this.#views = views;
    const tab = (view) => button(view.title, () => this.go(view.title), { role: "tab", id: `tab-${view.title}` });
    fill(this.#tabs, views.map(tab));
    this.#switch();
  }

  go(title) {
    history.replaceState(null, "", `#${title.toLowerCase()}`);
    this.#switch();
  }

  /** One at a time, because a view may have to ask the server. */
  update() {
    const next = () => this.#view?.update();
    return (this.#updated = this.#updated.then(next, next));
  }

  /** With `again`, it is the same thing brought up to date, so the drawer stays scrolled as it is. */
  open({ title, body }, again = false) {
    const top = again ? this.#drawer.scrollTop : 0;
    const hadFocus = this.#drawer.contains(document.activeElement);
    const close = button("✕", () => this.close(), { "aria-label": "Close", title: "Close (Esc)", class: "plain" });
    if (!hadFocus && !again) this.#opener = document.activeElement;
    fill(this.#drawer, h("header", h("h2", title), close), h(".body", body));
    this.#drawer.hidden = false;
    this.#drawer.scrollTop = top;
    // Beside a list, the list keeps the keyboard. In a narrow window the drawer covers it.
    if (hadFocus || (!again && getComputedStyle(this.#drawer).position === "absolute")) this.#drawer.focus();
  }

  close() {
    if (this.#drawer.hidden) return;
    if (this.#drawer.contains(document.activeElement)) this.#opener?.focus();
    this.#drawer.hidden = true;
    this.onclose();
  }

  #switch() {
    const view = this.#views.find(({ title }) => location.hash === `#${title.toLowerCase()}`) ?? this.#views[0];
    if (view === this.#view) return;
    this.#view = view;
    for (const [place, tab] of [...this.#tabs.children].entries()) {
      tab.ariaSelected = this.#views[place] === view;
      tab.tabIndex = this.#views[place] === view ? 0 : -1;
    }
    this.#panel.setAttribute("aria-labelledby", `tab-${view.title}`);
    fill(this.#panel, view.element);
    this.close();
    this.onswitch(view);
  }

  #step({ key }) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step) return;
    const place = (this.#views.indexOf(this.#view) + step) % this.#views.length;
    this.go(this.#views.at(place).title);
    this.#tabs.querySelector("[aria-selected=true]").focus();
  }

  #press(event) {
    if (event.key === "Escape") return this.close();
    if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const view = /^[1-9]$/.test(event.key) && this.#views[event.key - 1];
    if (view) this.go(view.title);
    else if (event.key === "/") this.#panel.querySelector(".search")?.focus();
    else return;
    event.preventDefault();
  }
}

function themeButton() {
  const { dataset } = document.documentElement;
  const storage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null; // a report in a sandboxed frame, as CI services show one, has no storage
    }
  };
  dataset.theme = storage((kept) => kept.getItem(THEME)) ?? "";
  const toggle = () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    storage((kept) => kept.setItem(THEME, dataset.theme));
  };
  return button("◐", toggle, { class: "plain theme", "aria-label": "Switch theme", title: "Light or dark" });
}
