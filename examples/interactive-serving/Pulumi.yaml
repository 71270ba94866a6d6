name: interactive-serving
description: A table served through an interactive warehouse
runtime: nodejs
main: index.ts
