/** Light or dark. */
import { effect, signal } from "@preact/signals";

const THEME_KEY = "toroscope-theme";

/** The theme that the user has chosen over the system's, if storage lets us remember one. */
function storedTheme(next?: string): string {
  try {
    if (next) localStorage.setItem(THEME_KEY, next);
    return localStorage.getItem(THEME_KEY) ?? "";
  } catch {
    return next ?? "";
  }
}

const theme = signal(storedTheme());
effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

export function switchTheme(): void {
  const dark = theme.value
    ? theme.value === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  theme.value = storedTheme(dark ? "light" : "dark");
}
