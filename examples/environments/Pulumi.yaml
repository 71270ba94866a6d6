name: shop
description: Dev, staging and prod from one program
runtime: nodejs
main: index.ts
