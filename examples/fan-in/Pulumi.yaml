name: fan-in
description: Two hybrid tables joined into one standard table
runtime: nodejs
main: index.ts
