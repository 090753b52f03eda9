export default [
  { rules: { eqeqeq: "error", "no-unused-vars": "warn", "no-var": "error", "prefer-const": "warn" } },
];
