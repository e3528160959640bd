import js from "@eslint/js";
import globals from "globals";

const asMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    // A table's text must never be read as markup.
    rules: { "no-restricted-properties": ["error", ...asMarkup.map((property) => ({ property }))] },
  },
];
