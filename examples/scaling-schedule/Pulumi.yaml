name: scaling-schedule
description: More clusters in office hours and on weekend nights
runtime: nodejs
main: index.ts
