# Beside prod in its account, as DEV_SHOP and DEV_BATCH. It starts with prod's data.
config:
  snowplan:namePrefix: DEV_
  shop:environment:
    lag: 1 hour
    cloneOf: SHOP
