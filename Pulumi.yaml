name: serving
description: The main example, a serving layer for a shop's orders
runtime: nodejs
main: examples/serving/index.ts
