name: orders
description: A stack with tests that run on the mock
runtime: nodejs
main: index.ts
