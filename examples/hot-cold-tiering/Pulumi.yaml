name: hot-cold-tiering
description: Old rows of a hybrid table moved to an archive
runtime: nodejs
main: index.ts
