// The bar at the top of the report and of the dashboard, with the switch between light and dark.

import { h, svg } from "./dom.js";

const THEME_SETTING = "evalkit-theme";

function rememberedTheme(chosen) {
  try {
    if (chosen) localStorage.setItem(THEME_SETTING, chosen);
    return localStorage.getItem(THEME_SETTING);
  } catch {
    return chosen; // a sandboxed frame has no storage
  }
}

function themeSwitch() {
  const root = document.documentElement;
  const apply = (theme) => theme && (root.dataset.theme = theme);
  const toggle = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    apply(rememberedTheme((root.dataset.theme ?? system) === "dark" ? "light" : "dark"));
  };
  apply(rememberedTheme());
  return h(
    "button.plain.theme",
    { onclick: toggle, "aria-label": "Switch between light and dark", title: "Light or dark" },
    svg(
      "svg",
      { viewBox: "0 0 16 16", "aria-hidden": "true" },
      svg("circle", { cx: 8, cy: 8, r: 6 }),
      svg("path", { d: "M8 2a6 6 0 0 1 0 12z", fill: "currentColor" }),
    ),
  );
}

export function masthead(...controls) {
  const logo = svg(
    "svg",
    { viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: "M3.5 11l3-3.5 2.5 2 3.5-4.5" }),
  );
  return h(
    "header.masthead",
    h("div", h("span.brand", h("span.logo", logo), "evalkit"), controls, themeSwitch()),
  );
}
