import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "prefer-const": "error" } },
  { files: ["web/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["testdata/*.js"], languageOptions: { globals: globals.node } },
];
