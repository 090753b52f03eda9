format_version: 1
tools:
  ruff-check:
    arguments:
      code: &code "import os\n\n\ndef area(width, height):\n    margin = 2\n    return width * height\n"
  ruff-check-ci: {arguments: {code: *code, output_format: github}}
  ruff-format: {arguments: {code: "def area( width,height ):\n  return width*height\n"}}
  vulture-scan: {arguments: {code: *code, min_confidence: 60}}
  analyze-code: {arguments: {code: *code}}
