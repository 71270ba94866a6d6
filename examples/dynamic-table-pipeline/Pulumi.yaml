name: dynamic-table-pipeline
description: Dynamic tables under one controller
runtime: nodejs
main: index.ts
