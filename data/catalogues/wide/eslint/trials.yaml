format_version: 1
tools:
  lint-files: {arguments: {filePaths: ["${workspace}/src/basket.js"]}}
