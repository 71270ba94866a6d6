name: health-alerts
description: Every ready-made alert
runtime: nodejs
main: index.ts
